import type { Hook } from '../config/task.ts';
import { messageOf } from '../core/result.ts';
import { clip } from '../core/wording.ts';
import type { Env } from '../os/env.ts';
import { trustedPath } from '../os/env.ts';
import { runProcess } from '../os/process.ts';
import { commandEnvironment } from '../sandbox/environment.ts';
import type { HookTransport, Send } from './attempt.ts';
import type { Payload } from './payload.ts';

type CommandHook = Extract<Hook, { type: 'command' }>;

function variablesOf(payload: Payload): Env {
  const { record } = payload;
  const call = record && 'tool_id' in record ? record : payload;
  const values = {
    RUNNER_SESSION_ID: payload.session_id,
    RUNNER_EVENT_TYPE: record?.type ?? payload.event,
    RUNNER_TOOL_ID: call.tool_id,
    RUNNER_OPERATION: call.operation,
    RUNNER_TOOL_RESULT: record?.type === 'tool_result' ? record.preview : payload.result_preview,
    RUNNER_ERROR: payload.error,
  };
  // All are set, for scripts under `set -u`. A NUL or a huge value would keep the command from starting.
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, clip(value ?? '', 2000).replaceAll('\0', '')]),
  );
}

/** The payload reaches the command as data, on stdin and in variables, and never as part of the script. */
export function commandTransport(hook: CommandHook, env: Env, cwd: string): HookTransport {
  const send: Send = async ({ payload }, signal) => {
    try {
      // Bash reads ~/.bashrc when stdin is a socket, which Node's pipes are.
      const { exit_code, timed_out, stdout, stderr } = await runProcess('bash', ['--norc', '-c', hook.command], {
        cwd,
        env: { ...commandEnvironment(env, hook.env), PATH: trustedPath(env, cwd), ...variablesOf(payload) },
        input: `${JSON.stringify(payload)}\n`,
        timeout: hook.timeout,
        signal,
      });
      if (timed_out) return { error: `it did not end within ${hook.timeout} s` };
      if (exit_code === 0) return {};
      const said = stderr.trim() || stdout.trim();
      const cause = `exit ${exit_code}${said && `: ${said}`}`;
      // From 126 up, the shell is saying that the command could not start or was killed.
      return hook.blocking && exit_code < 126 ? { veto: said || cause } : { error: cause };
    } catch (error) {
      return { error: messageOf(error) };
    }
  };
  return { url: '', send };
}
