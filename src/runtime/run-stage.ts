import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { plainJson } from '../core/plain.ts';
import {
  endedBy,
  messageOf,
  type Outcome,
  outcomeOf,
  type Result,
  refused,
  type Stage,
  StageError,
} from '../core/result.ts';
import { openGit } from '../git/git.ts';
import { trustedEnv } from '../os/env.ts';
import { remove, writeAtomic } from '../os/files.ts';
import { lockFolder } from '../store/lock.ts';
import { checkoutOf, newInvocation } from './context.ts';
import type { StageOptions } from './options.ts';
import { originOf } from './origin.ts';
import { reportOf, resultOf } from './result.ts';
import { type ConfigLoader, openRun, type Run, type StageFunction } from './run.ts';
import { createRunFolder, runFolder } from './run-folder.ts';
import { subscribersOf } from './subscribers.ts';
import { previousTrail } from './trail-link.ts';

/** After a signal the stage has this long to save its work, and the outputs until `CANCELLED_MS`. */
const GRACE_MS = 3000;
const CANCELLED_MS = 4000;
const FLUSH_MS = 15_000;

/**
 * Runs a stage under the run folder's lock, and leaves its records there. It never throws: every end is a result.
 * `prepare` can give the run a thread and another store before its first event.
 */
export async function runStage(
  name: Stage,
  options: StageOptions,
  stage: StageFunction,
  load?: ConfigLoader,
  prepare: (run: Run) => Promise<Run> = async (run) => run,
): Promise<Result> {
  const invocation = newInvocation(name);
  let task = path.parse(options.task).name;
  try {
    const run = await prepare(await openRun(options, load, invocation));
    const { folder, config } = run.context;
    task = config.task.name;
    await createRunFolder(folder, run.workspace.git);
    const unlock = await lockFolder(folder.lock, run.taskState.holder);
    if (!unlock) {
      const summary = `Another run is using ${folder.dir}. Wait for it to end.`;
      return resultOf(
        invocation,
        task,
        name === 'run' || name === 'publish' ? { status: 'waiting', summary } : refused('used', summary),
      );
    }
    try {
      return await runAndRecord(run, stage);
    } finally {
      if (!fs.existsSync(folder.attempt)) remove(folder.objects);
      await unlock();
    }
  } catch (error) {
    return saveEarlyResult(options, resultOf(invocation, task, outcomeOf(error)));
  }
}

async function runAndRecord(run: Run, stage: StageFunction): Promise<Result> {
  const { context } = run;
  const { config, folder, stream, signal } = context;
  // Were this run killed, the last one's result must not pass for its own.
  remove(folder.result);
  for (const subscriber of subscribersOf(run)) stream.subscribe(subscriber);
  let flushBy: number | undefined;
  const overdue = once(signal, 'abort').then(async () => {
    flushBy = Date.now() + CANCELLED_MS;
    return outcomeOf(await sleep(GRACE_MS, signal.reason, { ref: false }));
  });

  let outcome: Outcome;
  try {
    await announce(run);
    outcome = await Promise.race([stage(run), overdue]);
  } catch (error) {
    outcome = endedBy(signal)(error);
  }

  const result = resultOf(context, config.task.name, context.redactor.value(outcome));
  const { status, reason, summary, plan_id, usage, duration_ms, output } = result;
  const { repeated } = outcome;
  try {
    context.emit({ type: 'session_end', status, reason, summary, plan_id, usage, duration_ms, output, repeated });
  } catch (error) {
    Object.assign(result, outcomeOf(error));
  }
  Object.assign(result, await stream.flush(flushBy ? flushBy - Date.now() : FLUSH_MS), {
    plan_path: plan_id && folder.planFile,
    patch_path: context.events.some((event) => event.type === 'patch') ? folder.patch : undefined,
    attestation_path: context.events.some((event) => event.type === 'published') ? folder.attestation : undefined,
    report_path: folder.report,
  });
  writeAtomic(folder.report, await reportOf(context, result));
  saveResult(folder.result, result);
  return result;
}

async function announce(run: Run): Promise<void> {
  const { id, stage, config, thread, emit, hooks, signal } = run.context;
  const [origin, previous_trail] = await Promise.all([originOf(run.context, run.workspace.git), previousTrail(run)]);
  const digests = { task_digest: config.digests.task, policy_digest: config.digests.policy };
  emit({
    type: 'session_start',
    session_id: id,
    stage,
    task: config.task.name,
    ...digests,
    origin,
    previous_trail,
    read_only: thread?.readOnly || undefined,
  });
  for (const message of config.warnings) emit({ type: 'warning', message });
  await hooks.idle();
  signal.throwIfAborted();
}

/** Escaped as `--json` is, since jobs print this file. */
const saveResult = (file: string, result: Result): void => writeAtomic(file, `${plainJson(result, 2)}\n`);

/** A task that cannot be loaded still leaves a result, unless there is nowhere sensible to put one. */
async function saveEarlyResult(options: StageOptions, result: Result): Promise<Result> {
  if (options.dir === undefined && !fs.existsSync(path.resolve(options.cwd, options.task))) return result;
  try {
    const checkout = checkoutOf(options);
    const folder = runFolder(options, checkout, result.task);
    await createRunFolder(folder, openGit(checkout, trustedEnv(options.env, checkout)));
    saveResult(folder.result, result);
  } catch (error) {
    if (!(error instanceof StageError)) result.summary += `\nThe result could not be saved: ${messageOf(error)}`;
  }
  return result;
}
