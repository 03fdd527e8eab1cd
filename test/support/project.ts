import fs from 'node:fs';
import path from 'node:path';
import { call } from './cli.ts';
import { repository, scratch, writeFiles } from './scratch.ts';

export const BUG = 'echo $(($1 - $2))\n';
export const FIX = 'echo $(($1 + $2))\n';
export const NEW_TEST = '[ "$(sh sum.sh 2 3)" = 5 ]\n';

export const write = (path, content) => call('write_file', { path, content });
export const run = (command) => call('shell_exec', { command });
export const submitDiff = (more = {}) =>
  call('submit_plan', { summary: 'Add in sum', findings: 'It subtracted.', ...more });

/** Reads sum.sh, and fixes it. */
export const FIXING = [call('read_file', { path: 'sum.sh' }), write('sum.sh', FIX)];

/**
 * A tiny project with a bug that its tests miss. `script(plan, act)` sets the model's turns, which lie outside the
 * repository, and `model` is the flag that names them.
 */
export function project(task = {}, files = {}) {
  const replay = path.join(scratch(), 'replay.json');
  const root = repository({
    'sum.sh': BUG,
    'tests/zero.sh': '[ "$(sh sum.sh 2 0)" = 2 ]\n',
    'check.sh': 'for test in tests/*.sh; do sh "$test" || { echo "failed: $test <= 2>&1"; exit 1; }; done\n',
    '.gitignore': 'node_modules/\nlib/\n',
    'task.yaml': { prompt: 'Fix sum', model: `replay/${replay}`, verify: ['sh check.sh'], ...task },
    ...files,
  });
  const script = (plan, act = []) => writeFiles(path.dirname(replay), { 'replay.json': { plan, act } });
  const folder = (name) => fs.readFileSync(path.join(root, '.runner/task', name), 'utf8');
  return { root, script, folder, replay, plan: () => JSON.parse(folder('plan.json')) };
}
