import path from 'node:path';
import { NO_USAGE } from '../core/usage.ts';
import type { Emit } from '../events/event.ts';
import type { Mode } from '../gate/call.ts';
import type { AssistantMessage, Model, ModelReply, ModelRequest } from './model.ts';
import { loadTurns } from './script.ts';

const NO_SUMMARY: AssistantMessage = { role: 'assistant', text: 'The replay holds no summary here.', calls: [] };

/** Plays written or recorded turns in order, whatever the tool results are. */
export async function openReplay(source: string, mode: Mode, emit: Emit): Promise<Model> {
  const { file, turns } = await loadTurns(source, mode);
  const queues = new Map<string | undefined, typeof turns>();
  for (const turn of turns) {
    if (!queues.has(turn.agent)) queues.set(turn.agent, []);
    queues.get(turn.agent)?.push(turn);
  }
  emit({ type: 'warning', message: `This is a replay of ${file}. No model is called; the gate and tools are real.` });

  function next({ purpose, agent }: ModelRequest): ModelReply {
    const queue = queues.get(agent) ?? [];
    const [turn] = queue;
    if (purpose === 'summary') return replyWith(turn?.purpose === 'summary' ? queue.shift()?.message : undefined);
    // An overflow makes the loop compact where the recorded run did.
    if (turn?.purpose === 'summary') return { kind: 'overflow', error: 'The recorded run was compacted here.' };
    if (turn) return replyWith(queue.shift()?.message);
    const played = turns.filter((other) => other.agent === agent).length;
    const cause = `The replay ran out of ${mode} turns${agent ? ` for ${agent}` : ''} after ${played} in ${file}.`;
    return { kind: 'failure', error: `${cause} A replay cannot adapt to what happens: add turns, or use a model.` };
  }

  return {
    name: `replay/${path.basename(source)}`,
    window: Number.MAX_SAFE_INTEGER,
    priced: async () => true,
    async complete(request) {
      request.signal.throwIfAborted();
      return next(request);
    },
  };
}

const replyWith = (message = NO_SUMMARY): ModelReply => ({
  kind: 'reply',
  message,
  usage: { ...NO_USAGE, requests: 1 },
  ...(message.cut && { cut: message.cut }),
});
