import { info, setSecret, warning } from '@actions/core';
import type { FlowOptions } from '../comment-flow/options.ts';
import { earlyResult, runFlow } from '../comment-flow/run.ts';
import { plain } from '../core/plain.ts';
import { exitCode, isOutcome, outcomeOf, type Result } from '../core/result.ts';
import type { RunEvent } from '../events/event.ts';
import { tokenOf } from '../forge/github/access.ts';
import { collectGarbageSooner } from '../os/heap.ts';
import { installed } from '../os/installation.ts';
import { runProcess } from '../os/process.ts';
import { progressLog } from '../report/log.ts';
import { flag, readInputs } from './inputs.ts';
import { report } from './report.ts';

/** GitHub kills a cancelled step ten seconds after its first signal. */
const LAST_RESORT_MS = 9000;

function cancelOnSignals(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => {
      controller.abort(name);
      setTimeout(() => process.exit(name === 'SIGINT' ? 130 : 143), LAST_RESORT_MS).unref();
    });
  }
  return controller.signal;
}

function log(line: string, event?: RunEvent): void {
  if (event?.type === 'warning') warning(plain(event.message));
  else info(line);
}

/** A failure is only a warning, because the policy decides whether a run may go on without the sandbox. */
async function installSandbox(cwd: string, signal: AbortSignal): Promise<void> {
  const script = installed('scripts/install-sandbox.sh');
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => /^(PATH|\w+_proxy)$/i.test(name)));
  const { exit_code, stdout, stderr } = await runProcess('bash', [script], { cwd, env, signal, timeout: 300 });
  const said = plain(`${stdout}${stderr}`.trim().slice(-2000));
  if (exit_code === 0) info(said);
  else warning(`The sandbox could not be installed. ${said}`);
}

async function run(options: FlowOptions, signal: AbortSignal): Promise<Result> {
  const token = tokenOf(options.env);
  if (token) setSecret(token);
  const isForUs = options.event && !isOutcome(await options.platform.trigger(options.event));
  if (flag('install-sandbox') && isForUs) await installSandbox(options.cwd, signal);
  return runFlow({ ...options, signal, onEvent: progressLog(options.env, log) });
}

async function main(): Promise<void> {
  let result: Result;
  let [uploads, succeedsOnPause] = [false, false];
  try {
    const options = readInputs();
    [uploads, succeedsOnPause] = [flag('upload', true), options.succeedsOnPause === true];
    result = await run(options, cancelOnSignals());
  } catch (error) {
    result = earlyResult({ task: '', mode: 'auto' }, outcomeOf(error));
  }
  const code = succeedsOnPause && result.status === 'needs_approval' ? 0 : exitCode(result);
  await report(result, { failed: code !== 0, uploads });
  // Every run ends, whatever a library has left open.
  process.stdout.write('', () => process.exit(code));
}

collectGarbageSooner();
void main();
