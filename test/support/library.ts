import path from 'node:path';
import { parseArgs } from 'node:util';
import { BARE_ENV, DIST } from './cli.ts';

const TEXT = { type: 'string' };
const LIST = { type: 'string', multiple: true };
const FLAGS = {
  ...Object.fromEntries(['model', 'request', 'workspace', 'dir', 'store'].map((name) => [name, TEXT])),
  ...Object.fromEntries(
    ['plan-file', 'approval-file', 'by', 'note', 'key', 'feedback', 'from'].map((name) => [name, TEXT]),
  ),
  ...{ policy: LIST, input: LIST, trust: LIST, yes: { type: 'boolean' }, close: { type: 'boolean' } },
};

function optionsOf(args) {
  const { values, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true });
  const { input, 'plan-file': planFile, 'approval-file': approvalFile, ...same } = values;
  const inputs = input && Object.fromEntries(input.map((pair) => pair.split(/=(.*)/s)));
  return { ...same, id: positionals[0], inputs, planFile, approvalFile };
}

/**
 * Like `stage` in cli.ts, but through the built library in this process, at a fraction of the cost. It gives `events`
 * in place of `stderr`. Use the command for what only a process has: flags, output, signals and races.
 */
export async function stage(cwd, command, args = [], env = {}) {
  const library = await import(path.join(DIST, 'index.js'));
  const events = [];
  const result = await library[command === 'continue' ? 'resume' : command]({
    ...optionsOf(args),
    task: 'task.yaml',
    cwd,
    env: { ...BARE_ENV, ...env },
    onEvent: (event) => void events.push(event),
  });
  return { ...result, code: library.exitCode(result), events };
}

export async function planAndApprove(cwd, args = [], env = {}) {
  const planned = await stage(cwd, 'plan', args, env);
  if (planned.status !== 'planned') throw new Error(`plan ended ${planned.status}: ${planned.summary}`);
  const approved = await stage(cwd, 'approve', [planned.plan_id, ...args], env);
  if (approved.code !== 0) throw new Error(`approve ended ${approved.status}: ${approved.summary}`);
  return planned.plan_id;
}
