import fs from 'node:fs';
import path from 'node:path';
import { parseOrNothing } from '../config/json.ts';
import { invalid, StageError } from '../core/result.ts';
import type { Mode } from '../gate/call.ts';
import type { AssistantMessage, Message } from './model.ts';

/** One line of a transcript. `agent` is set on those of a sub-agent. */
export type Entry =
  | { type: 'start'; mode: Mode; model: string; agent?: undefined }
  | { type: 'message'; message: Message; agent?: string }
  | { type: 'restart'; summary: AssistantMessage; agent?: string };

export interface Transcript {
  append(message: Message, agent?: string): void;
  /** Compaction began a fresh conversation, whose messages are appended next. */
  restart(summary: AssistantMessage, agent?: string): void;
}

/** Each line is written at once, so that a run that is killed loses at most the last. */
export function openTranscript(file: string, about: { mode: Mode; model: string }): Transcript {
  const line = (entry: Entry): string => `${JSON.stringify({ version: 1, ...entry })}\n`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, line({ type: 'start', ...about }));
  return {
    append: (message, agent) => fs.appendFileSync(file, line({ type: 'message', agent, message })),
    restart: (summary, agent) => fs.appendFileSync(file, line({ type: 'restart', agent, summary })),
  };
}

export function readTranscript(file: string): Entry[] {
  const lines = fs.readFileSync(file, 'utf8').split('\n');
  return lines.flatMap((line, index) => {
    const entry = Object(parseOrNothing(line));
    if (entry.version === 1 && isEntry(entry)) return [entry];
    if (!line.trim() || index === lines.length - 1) return [];
    const remedy = "Use an unchanged file from a run's transcripts folder.";
    throw new StageError(invalid(`${file}:${index + 1}: this is not a line of a version 1 transcript. ${remedy}`));
  });
}

/** The main agent's messages since the last restart. */
export function readConversation(file: string): Message[] {
  const entries = readTranscript(file).filter(({ agent }) => agent === undefined);
  const current = entries.slice(entries.findLastIndex(({ type }) => type === 'restart') + 1);
  return current.flatMap((entry) => (entry.type === 'message' ? [entry.message] : []));
}

function isEntry(entry: Entry): boolean {
  if (entry.type === 'start') return true;
  const message = entry.type === 'restart' ? entry.summary : entry.message;
  if (message?.role === 'tool') return Array.isArray(message.answers);
  return typeof message?.text === 'string' && (message.role === 'user' || Array.isArray(message.calls));
}
