import { spawn } from 'node:child_process';
import path from 'node:path';
import { inject, onTestFinished } from 'vitest';

export const ROOT = path.resolve(import.meta.dirname, '../..');
/** The package as build.ts made it from the source. It may lack the library's types. */
export const PACKAGE = inject('package');
export const DIST = path.join(PACKAGE, 'dist');

/** No HOME, no git identity, no keys, and stdin left open: what the runner must cope with. */
export const BARE_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };

/** The variable that makes the command run `code` before it starts. */
export const preload = (code) => ({ NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(code)}` });

/** Starts the built command. `done` gives `{ code, stdout, stderr }`, and `result` too under `--json`. */
export function startRunner(cwd, args, env = {}) {
  const child = spawn(process.execPath, [path.join(DIST, 'cli.cjs'), ...args], { cwd, env: { ...BARE_ENV, ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (chunk) => {
      output[name] += chunk;
    });
  }
  const done = new Promise((resolve) => child.on('close', resolve)).then((code) => ({
    code,
    ...output,
    result: args.includes('--json') && output.stdout ? JSON.parse(output.stdout) : undefined,
  }));
  return { child, output, done };
}

export const runner = (cwd, args, env) => startRunner(cwd, args, env).done;

/** Runs a stage on `task.yaml`, and gives its result with `code` and `stderr` added. */
export async function stage(cwd, command, args = [], env = {}) {
  const { result, code, stderr } = await runner(cwd, [command, 'task.yaml', ...args, '--json'], env);
  return { ...result, code, stderr };
}

export async function planAndApprove(cwd, args = [], env = {}) {
  const planned = await stage(cwd, 'plan', args, env);
  if (planned.status !== 'planned') throw new Error(`plan ended ${planned.status}: ${planned.summary}`);
  const approved = await stage(cwd, 'approve', [planned.plan_id, ...args], env);
  if (approved.code !== 0) throw new Error(`approve ended ${approved.status}: ${approved.summary}`);
  return planned.plan_id;
}

/** A model turn with one call. */
export const call = (tool, input = {}) => ({ calls: [{ tool, input }] });

export const submit = (draft = {}) =>
  call('submit_plan', {
    summary: 'Fix it',
    findings: 'It is broken.',
    steps: ['Fix it'],
    commands: [],
    paths: [],
    ...draft,
  });

export const finish = (summary = 'Done') => call('finish', { summary });
