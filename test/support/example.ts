import { setTimeout as sleep } from 'node:timers/promises';
import { call, finish, submit } from './cli.ts';
import { planAndApprove } from './library.ts';
import { startModelServer } from './model-server.ts';
import { read, repository } from './scratch.ts';

export const RUN = '.runner/task';

/** The check passes once `value.txt` says "fixed". */
export const FILES = { 'value.txt': 'broken\n', 'check.sh': 'grep -q fixed value.txt\n', 'other.txt': 'other\n' };

export const look = (path = 'value.txt') => call('read_file', { path });
export const write = (path, content = 'new\n') => call('write_file', { path, content });
export const shell = (command) => call('shell_exec', { command });
export const change = (old_string, new_string, path = 'value.txt') =>
  call('edit_file', { path, old_string, new_string });

export const FIX = [look(), change('broken', 'fixed')];
export const PLAN = submit({ paths: ['value.txt'] });

/** A repository with a task, and a model on loopback. `say` queues the model's next turns; a turn may be a function. */
export async function example({ task = {}, policy = {}, files = {}, provider = 'openai-compatible' } = {}) {
  const turns = [];
  const server = await startModelServer((request) => {
    const turn = turns.shift();
    return typeof turn === 'function' ? turn(request) : turn;
  });
  const model = { provider, name: 'scripted', base_url: server.url, ...task.model };
  const root = repository({
    ...FILES,
    'task.yaml': { prompt: 'Fix the value.', policy: 'policy.yaml', verify: ['bash check.sh'], ...task, model },
    'policy.yaml': { sandbox: 'off', ...policy },
    ...files,
  });
  const say = (...more) => void turns.push(...more.flat());
  return {
    root,
    say,
    requests: server.requests,
    /** Plans the draft and approves it. */
    approved(draft = {}, args = [], cwd = root) {
      say(submit({ paths: ['value.txt'], ...draft }));
      return planAndApprove(cwd, args);
    },
    fix: () => say(FIX, finish()),
  };
}

export const json = (root, name) => JSON.parse(read(root, name));

export const trail = (root, dir = RUN) =>
  read(root, `${dir}/audit.jsonl`)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export async function until(condition) {
  while (!condition()) await sleep(20);
}

/** A turn that never comes. `reached` resolves once the runner is waiting for it. */
export function hang() {
  let turn = () => ({});
  const reached = new Promise((resolve) => {
    turn = () => {
      resolve();
      return { fault: 'silence' };
    };
  });
  return { turn, reached };
}
