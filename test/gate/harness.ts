import path from 'node:path';
import { loadPolicy } from '../../src/config/policy.ts';
import { decide } from '../../src/gate/decide.ts';
import { createDisk } from '../../src/os/disk.ts';
import { scratch } from '../support/scratch.ts';

export const NO_PLAN = { commands: [], paths: [], hosts: [], tools: [], trust: [] };

/** Loads layers, each a built-in name or a policy's content, through the real loader. */
export async function policyOf(...layers) {
  const names = layers.map((layer, index) => (typeof layer === 'string' ? layer : `layer${index}.json`));
  const cwd = scratch(Object.fromEntries(layers.map((layer, index) => [`layer${index}.json`, layer])));
  return (await loadPolicy({ policy: names, cwd, env: {} })).policy;
}

/** The gate over a real scratch workspace. It only decides: no command is ever run. */
export async function openGate({ files = {}, layers = [], plan = undefined, ...rest } = {}) {
  const workspace = rest.workspace ?? scratch(files);
  const where = { workspace, home: rest.home ?? '/home/reviewer', policy: await policyOf(...layers) };
  const context = {
    ...where,
    mode: plan ? 'act' : 'plan',
    disk: createDisk(where),
    guarded: [path.join(workspace, 'task.yaml')],
    hidden: [path.join(workspace, '.runner')],
    sandboxed: false,
    approved: plan && { ...NO_PLAN, ...plan },
    granted: [],
    ...rest,
  };
  const call = (tool_id, ...effects) => decide({ tool_id, effects }, context);
  return {
    context,
    workspace,
    call,
    run: (script, cwd) => call('shell_exec', { kind: 'run', script, cwd }),
    read: (file) => call('read_file', { kind: 'read', path: file }),
    write: (file) => call('write_file', { kind: 'write', path: file }),
    git: (...args) => call('git_safe', { kind: 'git', args }),
  };
}

/** One case a line, with `⏎` for a newline inside one. */
const lines = ([text]) =>
  text
    .split('\n')
    .map((line) => line.trim().replaceAll('⏎', '\n'))
    .filter(Boolean);

/** Like `lines`, with backslashes as written, `´` for a backtick and `§` for a dollar before a brace. */
export const commands = ({ raw }) => lines(raw).map((line) => line.replaceAll('´', '`').replaceAll('§', '$'));

/** The cases whose result is not the expected one, so that a failure names them all. */
export const other = (cases, resultOf, expected) =>
  cases.filter((one) => resultOf(one) !== expected).map((one) => `${one} -> ${resultOf(one)}`);
