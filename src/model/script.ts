import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { readDocument } from '../config/document.ts';
import { invalid, StageError } from '../core/result.ts';
import type { Mode } from '../gate/call.ts';
import type { AssistantMessage, ModelRequest } from './model.ts';
import { readTranscript } from './transcript.ts';

interface ReplayTurn extends Pick<ModelRequest, 'purpose' | 'agent'> {
  message: AssistantMessage;
}

interface ReplayScript {
  file: string;
  turns: ReplayTurn[];
}

/** The turns for `mode` in a written script, a transcript, a transcripts folder or a run folder. */
export async function loadTurns(source: string, mode: Mode): Promise<ReplayScript> {
  const found = fs.statSync(source, { throwIfNoEntry: false });
  if (!found) {
    throw new StageError(
      invalid(`There is nothing to replay at ${source}. Name a script, a transcript or a run folder.`),
    );
  }
  if (!found.isDirectory() && !source.endsWith('.jsonl')) return { file: source, turns: await written(source, mode) };
  for (const file of found.isDirectory() ? newestFirst(source, mode) : [source]) {
    const turns = recorded(file, mode);
    if (turns.length > 0) return { file, turns };
  }
  throw new StageError(
    invalid(`${source} holds no recorded ${mode} turns. Name the folder of a run that has that stage.`),
  );
}

async function written(file: string, mode: Mode): Promise<ReplayTurn[]> {
  const call = z.strictObject({ tool: z.string(), input: z.record(z.string(), z.unknown()).default({}) });
  const turn = z.strictObject({
    text: z.string().default(''),
    calls: z.array(call).default([]),
    agent: z.string().optional(),
  });
  const turns = z.array(turn).default([]);
  const script = await readDocument(file, z.strictObject({ plan: turns, act: turns }));
  return script[mode].map(({ text, calls, agent }, number) => ({
    purpose: 'turn',
    agent,
    message: {
      role: 'assistant',
      text,
      calls: calls.map(({ tool, input }, position) => ({
        id: `${mode}_${number + 1}_${position + 1}`,
        name: tool,
        arguments: JSON.stringify(input),
      })),
    },
  }));
}

function newestFirst(folder: string, mode: Mode): string[] {
  const nested = path.join(folder, 'transcripts');
  const from = fs.existsSync(nested) ? nested : folder;
  return fs
    .readdirSync(from)
    .filter((name) => name.endsWith(`-${mode}.jsonl`))
    .sort((a, b) => Number.parseInt(b, 10) - Number.parseInt(a, 10))
    .map((name) => path.join(from, name));
}

function recorded(file: string, mode: Mode): ReplayTurn[] {
  const [start, ...entries] = readTranscript(file);
  if (start?.type !== 'start' || start.mode !== mode) return [];
  return entries.flatMap((entry): ReplayTurn[] => {
    if (entry.type === 'restart') return [{ purpose: 'summary', agent: entry.agent, message: entry.summary }];
    if (entry.type !== 'message' || entry.message.role !== 'assistant') return [];
    return [{ purpose: 'turn', agent: entry.agent, message: entry.message }];
  });
}
