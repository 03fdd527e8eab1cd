import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { parseOrNothing } from '../config/json.ts';
import { invalid, StageError } from '../core/result.ts';
import type { Mode } from '../gate/call.ts';
import type { AssistantMessage, Message } from './model.ts';

/** One line of a transcript. `agent` is set on those of a sub-agent. */
export type TranscriptEntry =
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
  const line = (entry: TranscriptEntry): string => `${JSON.stringify({ version: 1, ...entry })}\n`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, line({ type: 'start', ...about }));
  return {
    append: (message, agent) => fs.appendFileSync(file, line({ type: 'message', agent, message })),
    restart: (summary, agent) => fs.appendFileSync(file, line({ type: 'restart', agent, summary })),
  };
}

function entrySchema(): z.ZodType<TranscriptEntry> {
  const text = z.string();
  const assistant = z.object({
    role: z.literal('assistant'),
    text,
    calls: z.array(z.object({ id: text, name: text, arguments: text })),
    cut: text.optional(),
    raw: z.object({ model: text, value: z.unknown() }).optional(),
  });
  const answers = z.array(z.object({ id: text, text, error: z.boolean() }));
  const message = z.union([
    assistant,
    z.object({ role: z.literal('user'), text }),
    z.object({ role: z.literal('tool'), answers }),
  ]);
  const version = z.literal(1);
  return z.discriminatedUnion('type', [
    z.object({ version, type: z.literal('start'), mode: z.enum(['plan', 'act']), model: text }),
    z.object({ version, type: z.literal('message'), message, agent: text.optional() }),
    z.object({ version, type: z.literal('restart'), summary: assistant, agent: text.optional() }),
  ]);
}

export function readTranscript(file: string): TranscriptEntry[] {
  const schema = entrySchema();
  const lines = fs.readFileSync(file, 'utf8').split('\n');
  return lines.flatMap((line, index) => {
    const entry = schema.safeParse(parseOrNothing(line));
    if (entry.success) return [entry.data];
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
