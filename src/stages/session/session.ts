import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openTrail } from '../../audit/trail.ts';
import { secretsOf } from '../../config/env.ts';
import {
  cancelled,
  endedBy,
  messageOf,
  type Outcome,
  outcomeOf,
  type Result,
  refused,
  type Stage,
  StageError,
} from '../../core/result.ts';
import type { Emit, RunEvent } from '../../events/event.ts';
import { createRedactor, type Redactor } from '../../events/redact.ts';
import { createStream } from '../../events/stream.ts';
import { tallyOf } from '../../events/tally.ts';
import { openGit } from '../../git/git.ts';
import { openHooks } from '../../hooks/open.ts';
import { trustedEnv } from '../../os/env.ts';
import { readIfExists, remove, writeAtomic, writeJson } from '../../os/files.ts';
import type { StageOptions } from '../../runtime/options.ts';
import { lockFolder } from '../../store/lock.ts';
import { checkoutOf, type Loader, openProject, type Project } from './project.ts';
import { createRunFolder, refuseSourceFolder, runFolder } from './run-folder.ts';

/** After a signal the step has this long to save its work, and the webhooks until `CANCELLED_MS`. */
const GRACE_MS = 3000;
const CANCELLED_MS = 4000;
const DRAIN_MS = 15_000;

/** One command's stay in a run folder. */
export interface Session extends Project {
  id: string;
  stage: Stage;
  started: number;
  /** Every event so far, redacted. */
  events: RunEvent[];
  emit: Emit;
  redactor: Redactor;
  hooks: ReturnType<typeof openHooks>;
  /** Its reason is always a `StageError`. */
  signal: AbortSignal;
}

export type Step = (session: Session) => Promise<Outcome>;

type Known = Pick<Session, 'id' | 'stage' | 'started' | 'events'>;

export function resultOf(
  { id, stage, started, events }: Known,
  task: string,
  { status, reason, summary }: Outcome,
): Result {
  const duration_ms = Date.now() - started;
  return {
    version: 1,
    status,
    reason,
    summary,
    stage,
    task,
    ...tallyOf(events),
    webhooks: [],
    session_id: id,
    duration_ms,
  };
}

export async function reportOf({ folder, events }: Session, result: Result): Promise<string> {
  const { renderRunReport } = await import('../../report/run.ts');
  const plan = result.plan_id ? JSON.parse(readIfExists(folder.plan)?.toString() ?? 'null') : undefined;
  return renderRunReport({ result, plan: plan?.id === result.plan_id ? plan : undefined, events });
}

/** The caller's signal, with a `StageError` as its reason. */
function cancellation(outer: AbortSignal | undefined): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => controller.abort(new StageError(cancelled(outer?.reason)));
  if (outer?.aborted) abort();
  else outer?.addEventListener('abort', abort, { once: true });
  return controller.signal;
}

/** The step's outcome, however it ends. Here is the one place where what a step throws is caught. */
async function attempt(session: Session, step: Step): Promise<Outcome> {
  const { signal, config, emit } = session;
  const overdue = new Promise<Outcome>((resolve) => {
    signal.addEventListener('abort', () =>
      sleep(GRACE_MS, undefined, { ref: false }).then(() => resolve(outcomeOf(signal.reason))),
    );
  });
  try {
    const digests = { task_digest: config.digests.task, policy_digest: config.digests.policy };
    emit({ type: 'session_start', session_id: session.id, stage: session.stage, task: config.task.name, ...digests });
    for (const message of config.warnings) emit({ type: 'warning', message });
    await session.hooks.idle();
    signal.throwIfAborted();
    return await Promise.race([step(session), overdue]);
  } catch (error) {
    return endedBy(signal)(error);
  }
}

/** Runs the step between the start and the end of its events, and leaves a sealed trail, a report and a result. */
async function record(project: Project, known: Known, step: Step): Promise<Result> {
  const { options, config, folder, checkout } = project;
  // Were this run killed, the last one's result must not pass for its own.
  remove(folder.result);
  const redactor = createRedactor(secretsOf(config, options.env));
  const { emit, listen } = createStream(redactor);
  const signal = cancellation(options.signal);
  let deadline: number | undefined;
  signal.addEventListener('abort', () => {
    deadline = Date.now() + CANCELLED_MS;
  });
  const task = config.task.name;
  const about = { session_id: known.id, task, stage: known.stage };
  const hooks = openHooks({
    hooks: config.hooks,
    session: about,
    env: project.env,
    cwd: checkout,
    dir: folder.dir,
    emit,
    redactor,
    signal,
  });
  const trail = openTrail(folder.audit);
  listen(trail.listener);
  listen(hooks.listener);
  listen((event) => void known.events.push(event));
  if (options.onEvent) listen(options.onEvent);

  const session: Session = { ...project, ...known, emit, redactor, hooks, signal };
  const result = resultOf(known, task, redactor.value(await attempt(session, step)));
  const { status, reason, summary, plan_id, usage, duration_ms } = result;
  const audited = <Value>(write: () => Value): Value | undefined => {
    try {
      return write();
    } catch (error) {
      Object.assign(result, outcomeOf(error));
      return undefined;
    }
  };
  audited(() => emit({ type: 'session_end', status, reason, summary, plan_id, usage, duration_ms }));
  result.webhooks = await hooks.drain(deadline ? deadline - Date.now() : DRAIN_MS);
  Object.assign(result, {
    plan_path: plan_id && folder.planFile,
    patch_path: known.events.some((event) => event.type === 'patch') ? folder.patch : undefined,
    audit_path: folder.audit,
    audit_digest: audited(() => trail.seal()),
    report_path: folder.report,
  });
  writeAtomic(folder.report, await reportOf(session, result));
  writeJson(folder.result, result);
  return result;
}

/** A task that cannot be loaded still leaves a result, unless there is nowhere sensible to put one. */
async function leaveResult(options: StageOptions, result: Result): Promise<void> {
  if (options.dir === undefined && !fs.existsSync(path.resolve(options.cwd, options.task))) return;
  try {
    const checkout = checkoutOf(options);
    const folder = runFolder(options, checkout, result.task);
    await refuseSourceFolder(folder, openGit(checkout, trustedEnv(options.env, checkout)));
    createRunFolder(folder);
    writeJson(folder.result, result);
  } catch (error) {
    if (!(error instanceof StageError)) result.summary += `\nThe result could not be saved: ${messageOf(error)}`;
  }
}

/** Runs a step as a stage. It never throws: every end is a result. */
export async function runStage(stage: Stage, options: StageOptions, step: Step, load?: Loader): Promise<Result> {
  const known: Known = { id: randomUUID(), stage, started: Date.now(), events: [] };
  let task = path.parse(options.task).name;
  try {
    const project = await openProject(options, load);
    const { folder, config, holder } = project;
    task = config.task.name;
    await refuseSourceFolder(folder, project.git);
    createRunFolder(folder);
    const unlock = await lockFolder(folder.lock, holder);
    if (!unlock) {
      const summary = `Another run is using ${folder.dir}. Wait for it to end.`;
      return resultOf(known, task, stage === 'run' ? { status: 'waiting', summary } : refused('used', summary));
    }
    try {
      return await record(project, known, step);
    } finally {
      if (!fs.existsSync(folder.attempt)) remove(folder.objects);
      await unlock();
    }
  } catch (error) {
    const result = resultOf(known, task, outcomeOf(error));
    await leaveResult(options, result);
    return result;
  }
}
