import fs from 'node:fs';
import path from 'node:path';
import { HOOK_POINTS } from '../../src/config/task.ts';
import { NO_USAGE } from '../../src/core/usage.ts';
import { createRedactor } from '../../src/events/redact.ts';
import { createStream } from '../../src/events/stream.ts';
import { openHooks } from '../../src/hooks/open.ts';
import { read, scratch } from '../support/scratch.ts';

export const CALL = { tool_id: 'shell_exec', operation: 'set', subject: 'npm test', input: { command: 'npm test' } };

const withDefaults = (hook) => ({
  timeout: 30,
  blocking: false,
  ...(hook.url ? { type: 'http', headers: {}, format: 'json' } : { type: 'command', env: [] }),
  ...hook,
});

/** Hooks on a real event stream, wired as a stage wires them. */
export function startSession(declared, { env = {}, secrets = [], dir = scratch(), origin, read_only, ...setup } = {}) {
  const redactor = createRedactor(secrets);
  const { emit, subscribe } = createStream(redactor);
  const session = { session_id: 's1', task: 'fix', stage: 'act' };
  const hooks = openHooks({
    hooks: Object.fromEntries(HOOK_POINTS.map((point) => [point, (declared[point] ?? []).map(withDefaults)])),
    env: { PATH: process.env.PATH, ...env },
    ...{ session, cwd: dir, dir, emit, redactor, ...setup },
  });
  const events = [];
  subscribe({ listener: hooks.listener });
  subscribe({ listener: (event) => events.push(event) });
  emit({ type: 'session_start', ...session, task_digest: 't', policy_digest: 'p', origin, read_only });

  return {
    ...hooks,
    emit,
    dir,
    file: (name) => (fs.existsSync(path.join(dir, name)) ? read(dir, name) : undefined),
    of: (type) => events.filter((event) => event.type === type),
    result(fields = {}) {
      const { input: _, ...call } = CALL;
      const result = { ok: true, outcome: 'exit 0', preview: 'passed', duration_ms: 1 };
      emit({ type: 'tool_result', call_id: 'c1', ...call, ...result, ...fields });
    },
    end(outcome = {}, ms = 60_000) {
      emit({ type: 'session_end', status: 'succeeded', summary: 'Done.', usage: NO_USAGE, duration_ms: 1, ...outcome });
      return hooks.drain(ms);
    },
  };
}

export const jsonLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
