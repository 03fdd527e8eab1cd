import { execFile } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { TASKS } from '../../scripts/eval/tasks.mjs';
import { DIST } from '../support/cli.ts';
import { startModelServer } from '../support/model-server.ts';
import { scratch } from '../support/scratch.ts';

const SCRIPT = path.resolve(import.meta.dirname, '../../scripts/eval/run.mjs');

const call = (tool, input) => ({ tool, input });

/** The turns of a model that replaces `from` with `to` in every file of the task. */
function solution(name, from, to) {
  const paths = Object.keys(TASKS[name].files).filter((file) => TASKS[name].files[file].includes(from));
  const edit = (file) => call('edit_file', { path: file, old_string: from, new_string: to, replace_all: true });
  return [
    { calls: [call('submit_plan', { summary: 'Edit', findings: 'Seen', steps: ['Edit'], commands: [], paths })] },
    { calls: paths.flatMap((file) => [call('read_file', { path: file }), edit(file)]) },
    { calls: [call('finish', { summary: 'Done' })] },
  ];
}

async function evaluate(script, ...flags) {
  const { url } = await startModelServer(script);
  const args = [SCRIPT, '--model', 'openai-compatible/m', '--base-url', url, '--sandbox', 'auto', ...flags];
  const env = { ...process.env, TMPDIR: scratch(), RUNNER_DIST: DIST };
  return new Promise((resolve) => {
    execFile(process.execPath, args, { env }, (error, stdout) => resolve({ code: error?.code ?? 0, stdout }));
  });
}

test('every task of the evaluation can be solved', async () => {
  const { code, stdout } = await evaluate([
    ...solution('set-value', '3000', '8080'),
    ...solution('fix-bug', 'i = 1', 'i = 0'),
    ...solution('rename', 'fmt', 'formatPrice'),
  ]);
  expect(stdout.match(/true +│ 'act: succeeded' +│ 3 +│ 0 +│ 300 +│ 30 /g)).toHaveLength(3);
  expect(code).toBe(0);
});

test('work that only satisfies the visible check is no success', async () => {
  const { code, stdout } = await evaluate(solution('fix-bug', 'return total', 'return 6'), '--task', 'fix-bug');
  expect(stdout).toMatch(/false +│ 'act: succeeded'/);
  expect(code).toBe(1);
});
