import path from 'node:path';
import { jsonLines } from '../hooks/session.ts';
import { startModelServer } from '../support/model-server.ts';
import { read, repository } from '../support/scratch.ts';

export const RUN_FOLDER = '.runner/task';
export const TRAIL = path.join(RUN_FOLDER, 'audit.jsonl');

/** A repository whose task talks to a scripted model. */
export async function project(turns, task = {}, files = {}) {
  const { url, requests } = await startModelServer(turns);
  const model = { provider: 'openai-compatible', name: 'scripted', base_url: url, ...task.model };
  const root = repository({
    'note.txt': 'old\n',
    ...files,
    'task.yaml': { prompt: 'Renew the note.', ...task, model },
  });
  return { root, requests, records: () => jsonLines(read(root, TRAIL)) };
}
