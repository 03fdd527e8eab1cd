import type { AssistantMessage, Message } from '../model/model.ts';
import type { Transcript } from '../model/transcript.ts';
import { estimateTokens } from './compaction.ts';
import { COMPACTION, SAY } from './prompts.ts';

/** Append-only, so that prompt caches hit and thinking blocks stay valid. It shrinks only by starting afresh. */
export interface History {
  /** The task and the plan, which every fresh start repeats word for word. */
  brief: string;
  messages: Message[];
  /** The last count that the model gave, plus an estimate for what came after. */
  tokens: number;
  /** The summary that this conversation began from. */
  summary: string;
  add(message: Message, counted?: number): void;
  restart(summary: AssistantMessage): void;
}

/** With `earlier`, the conversation that was cut short goes on from where it stopped. */
export function createHistory(brief: string, transcript: Transcript, agent?: string, earlier: Message[] = []): History {
  const history: History = {
    brief,
    messages: [],
    tokens: 0,
    summary: '',
    add(message, counted) {
      history.messages.push(message);
      history.tokens = counted || history.tokens + estimateTokens(message);
      transcript.append(message, agent);
    },
    restart(summary) {
      transcript.restart(summary, agent);
      Object.assign(history, { messages: [], tokens: 0, summary: summary.text });
      history.add({ role: 'user', text: COMPACTION.restart(brief, summary.text) });
    },
  };

  for (const message of earlier) history.add(message);
  const last = earlier.at(-1);
  if (last?.role === 'assistant' && last.calls.length > 0) {
    history.add({ role: 'tool', answers: last.calls.map(({ id }) => ({ id, text: SAY.interrupted, error: true })) });
  }
  history.add({ role: 'user', text: last ? SAY.resume : brief });
  return history;
}
