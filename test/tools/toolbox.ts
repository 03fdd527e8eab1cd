import path from 'node:path';
import { onTestFinished } from 'vitest';
import * as z from 'zod';
import { loadPolicy } from '../../src/config/policy.ts';
import { createRedactor } from '../../src/events/redact.ts';
import { decide } from '../../src/gate/decide.ts';
import { createDisk } from '../../src/os/disk.ts';
import { createFork } from '../../src/sandbox/fork.ts';
import { openShell } from '../../src/sandbox/open.ts';
import { openTools } from '../../src/tools/open.ts';
import { scratch } from '../support/scratch.ts';

export const SECRET = 'hunter2-0123456789-abcdef';

/** The real tools behind the real gate. `call` gives a tool's result, with `refused` set where the gate said no. */
export async function toolbox(workspace, options = {}) {
  const { mode = 'act', level = 'none', approved = { paths: ['**'] }, granted = [] } = options;
  const home = scratch({ 'policy.yaml': options.policy ?? {} });
  const env = { PATH: process.env.PATH, HOME: home, ...options.env };
  const { policy } = await loadPolicy({ policy: ['policy.yaml'], cwd: home, env });
  const dir = path.join(workspace, '.runner/task');
  const events = [];
  const shared = { policy, env, emit: (event) => events.push(event), redactor: createRedactor([SECRET]) };
  const toolset = await openTools({
    ...shared,
    dir,
    task: { tools: [], edit_tool: 'search_replace', memory: {}, ...options.task },
  });
  const shellWith = (access, fork) =>
    openShell({ ...shared, level, workspace, access, fork, pass: [], guarded: [], hidden: [] });
  const fork = () => createFork(workspace, { ...shared, level, hidden: [] });
  const [shell, copy] = [shellWith(mode === 'act' ? 'write' : 'read', options.fork), shellWith('write', fork)];
  onTestFinished(() => Promise.all([toolset.close(), shell.close(), copy.close()]));

  const situation = {
    mode,
    policy,
    workspace,
    home,
    disk: createDisk({ workspace, home, policy }, options.fork?.locate),
    guarded: [dir],
    hidden: [dir],
    sandboxed: level !== 'none',
    granted,
    readable: [shell.spills, ...(options.fork?.stores ?? [])],
    ...(mode === 'act' && { approved: { commands: [], paths: [], hosts: [], tools: [], trust: [], ...approved } }),
  };
  const context = {
    locate: options.fork?.locate,
    mode,
    workspace,
    home,
    shell,
    hosts: [],
    probe: copy.run,
    decide: (call) => decide(call, situation),
    seen: new Map(),
    redactor: shared.redactor,
    signal: new AbortController().signal,
  };

  /** `meanwhile` runs between the gate's decision and the tool. */
  async function call(name, given = {}, meanwhile = () => {}) {
    const tool = toolset.tools.find((each) => each.name === name);
    const parsed = tool.input.safeParse(given);
    if (!parsed.success) return { error: true, text: z.prettifyError(parsed.error) };
    const decision = context.decide({ tool_id: name, effects: tool.effects(parsed.data) });
    if (decision.decision !== 'allow') return { error: true, refused: true, text: decision.reason };
    meanwhile();
    return tool.run(parsed.data, context, decision).catch((error) => ({ error: true, text: error.message }));
  }

  const text = async (...args) => (await call(...args)).text;
  return { ...toolset, call, text, events };
}
