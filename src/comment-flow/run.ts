import fs from 'node:fs';
import path from 'node:path';
import { loadConfig } from '../config/load.ts';
import { cancelled, invalid, isOutcome, type Outcome, outcomeOf, type Result } from '../core/result.ts';
import { ForgeError } from '../forge/error.ts';
import type { Forge, ThreadId } from '../forge/forge.ts';
import { marked } from '../forge/marker.ts';
import { skipped, type Trigger } from '../forge/platform.ts';
import { replyOf } from '../forge/reply.ts';
import { type Git, openGit } from '../git/git.ts';
import { trustedEnv } from '../os/env.ts';
import { remoteOf } from '../publishing/forge.ts';
import { checkoutOf, newInvocation } from '../runtime/context.ts';
import { resultOf } from '../runtime/result.ts';
import { openRun, type Run, type StageFunction } from '../runtime/run.ts';
import { runStage } from '../runtime/run-stage.ts';
import { type BaseCheckout, checkOutBase } from './base.ts';
import { byFile } from './by-file.ts';
import { commandFor } from './commands.ts';
import { type IncomingEvent, readThread } from './event.ts';
import { handoverFile } from './handover.ts';
import { type FlowOptions, runsAgent, stageOf } from './options.ts';
import { withCentralPolicies } from './policies.ts';
import { respond, unanswered } from './respond.ts';
import { runOnThread } from './thread.ts';

/** Does what a forge's event asks, or what is due on a thread. It never throws: every end is a result. */
export async function runFlow(options: FlowOptions): Promise<Result> {
  const ended = await route({ ...options, env: options.platform.env }).catch((error) => endOf(options, error));
  return asResult(options, ended);
}

export const endOf = ({ signal }: FlowOptions, error: unknown): Outcome =>
  signal?.aborted ? cancelled(signal.reason) : error instanceof ForgeError ? unanswered(error) : outcomeOf(error);

export const asResult = (options: FlowOptions, ended: Result | Outcome): Result =>
  'version' in ended ? ended : earlyResult(options, ended);

/** The result of an end that came before any stage began. */
export const earlyResult = ({ task, mode }: Pick<FlowOptions, 'task' | 'mode'>, outcome: Outcome): Result =>
  resultOf(newInvocation(stageOf(mode)), path.parse(task).name, outcome);

export async function openForge(options: FlowOptions): Promise<{ git: Git; forge?: Forge }> {
  const { platform, signal, onEvent } = options;
  const root = checkoutOf(options);
  const git = openGit(root, trustedEnv(options.env, root), signal);
  const onWait = (message: string) => onEvent?.({ type: 'warning', message, ts: new Date().toISOString() });
  return { git, forge: await platform.open(await remoteOf(git), { signal, onWait }) };
}

async function route(options: FlowOptions): Promise<Result | Outcome> {
  const { platform, event, thread } = options;
  const trigger: Trigger | Outcome =
    options.trigger ?? (event && !thread ? await platform.trigger(event) : { thread, step: 'due' });
  if (isOutcome(trigger)) return trigger;
  const { git, forge } = await openForge(options);

  if (typeof trigger.thread === 'object') {
    if (!forge) return invalid(`An issue or a pull request needs the forge's API. ${platform.noAccess}`);
    return onThread(git, { options, trigger, forge }, trigger.thread);
  }
  if (forge && trigger.thread && usesOwnIssue(options)) return onThread(git, { options, trigger, forge });
  if (options.mode === 'claim' || options.readOnly) {
    return invalid('The split needs a token, and an event with a thread: a comment, a schedule or a dispatch.');
  }
  const request = trigger.request ?? options.request;
  return runInMode({ ...(await withCentralPolicies(options, forge)), request }, (run) =>
    byFile(run, options, trigger, forge),
  );
}

/** A schedule or a dispatch uses the task's own issue, unless its job names one step and so works by file. */
function usesOwnIssue({ mode, readOnly, dir, cwd }: FlowOptions): boolean {
  if (mode === 'publish') return dir !== undefined && fs.existsSync(handoverFile(path.resolve(cwd, dir)));
  return mode === 'auto' || mode === 'claim' || readOnly === true;
}

async function onThread(git: Git, incoming: IncomingEvent, thread?: ThreadId): Promise<Result | Outcome> {
  let base: BaseCheckout | undefined;
  try {
    const issue = thread && (await incoming.forge.issue(thread));
    const given = await withCentralPolicies(incoming.options, incoming.forge);
    base = issue?.pull && (await checkOutBase(git, issue.pull, given));
    const options: FlowOptions = { ...(base?.options ?? given), store: 'git' };
    // Hooks and git must not find a program in the agent's workspace. Its own commands may.
    const trusted = { ...options, env: trustedEnv(options.env, git.root) };
    const event = await readThread(await openRun(trusted), { ...incoming, options, issue });
    if (isOutcome(event)) return event;
    const command = commandFor(event);
    if (!command) return skipped('The comment asks for a step that this mode does not take.');
    const prepare = (run: Run) => runOnThread(run, git.root, event);
    return await runInMode(trusted, (run) => respond(run, event, command), prepare);
  } catch (error) {
    if (thread) await sayNotStarted(incoming, thread, error);
    throw error;
  } finally {
    await base?.dispose();
  }
}

/** No stage began, as when the task is broken, and whoever commented is waiting for an answer. */
async function sayNotStarted(
  { forge, trigger, options }: IncomingEvent,
  thread: ThreadId,
  error: unknown,
): Promise<void> {
  if (!trigger.comment || trigger.comment.command.verb === 'hint' || options.readOnly) return;
  const next = error instanceof ForgeError ? ' An approval still stands: `/runner retry` finds it.' : '';
  const text = replyOf({
    ...endOf(options, error),
    summary: `The run could not start. The job's log says why.${next}`,
  });
  const log = options.platform.ci ? `\n\n[The run's log](${options.platform.ci.url})` : '';
  await forge.post(thread, marked({ task: path.parse(options.task).name }, text + log)).catch(() => undefined);
}

/** A job that runs no model need not name one. */
const runInMode = (options: FlowOptions, stage: StageFunction, prepare?: (run: Run) => Promise<Run>): Promise<Result> =>
  runStage(stageOf(options.mode), options, stage, runsAgent(options) ? loadConfig : undefined, prepare);
