import fs from 'node:fs';
import path from 'node:path';
import { loadConfig } from '../config/load.ts';
import { cancelled, invalid, isOutcome, type Outcome, outcomeOf, type Result, type Stage } from '../core/result.ts';
import { NO_ACCESS, withGitCredentials } from '../forge/github/access.ts';
import { environmentGrant } from '../forge/github/approvals.ts';
import type { Forge, Issue } from '../forge/github/forge.ts';
import { marked } from '../forge/github/marker.ts';
import { replyOf } from '../forge/github/reply.ts';
import { skipped, type Trigger, triggerOf } from '../forge/github/trigger.ts';
import { openGit } from '../git/git.ts';
import { trustedEnv } from '../os/env.ts';
import { forgeFor } from '../publishing/forge.ts';
import { checkoutOf, newInvocation } from '../runtime/context.ts';
import { resultOf } from '../runtime/result.ts';
import type { Run, StageFunction } from '../runtime/run.ts';
import { openRun } from '../runtime/run.ts';
import { runStage } from '../runtime/run-stage.ts';
import { openTaskState } from '../runtime/task-state.ts';
import { openWorkspace } from '../runtime/workspace.ts';
import { approve } from '../stages/approve.ts';
import { publish } from '../stages/publish.ts';
import { fromBase } from './checkout.ts';
import { type GitHubOptions, visitOf } from './event.ts';
import { respond } from './respond.ts';
import { handoverFile } from './split.ts';
import { orderOf, runCommand } from './steps.ts';
import { threadOf } from './thread.ts';

const stageOf = ({ mode = 'auto' }: Pick<GitHubOptions, 'mode'>): Stage => (mode === 'auto' ? 'run' : mode);

/** A job that runs no model need not name one. */
const runInMode = (options: GitHubOptions, step: StageFunction): Promise<Result> =>
  runStage(
    stageOf(options),
    options,
    step,
    options.mode === 'claim' || options.mode === 'publish' ? undefined : loadConfig,
  );

/** Records the review that released the job as the plan's approval, and says why not if it does not count. */
async function approveByReview(
  run: Run,
  forge: Forge | undefined,
  trigger: Trigger,
  id: string,
): Promise<Outcome | undefined> {
  if (!forge) return invalid(`An Environment's reviews are read from GitHub's API. ${NO_ACCESS}`);
  const runId = Number(run.context.options.env.GITHUB_RUN_ID);
  const grant = await environmentGrant(
    forge,
    run.context.config.policy,
    runId,
    trigger.sender ? [trigger.sender.login] : [],
  );
  const approved = isOutcome(grant) ? grant : await approve(run, { id, by: grant.by.join(', ') });
  return approved.status === 'succeeded' ? undefined : approved;
}

/** With no thread, the plan and its approval are files, as on the command line. */
function byFile(options: GitHubOptions, trigger: Trigger, forge?: Forge): Promise<Result> | Outcome {
  if (options.mode === 'claim' || options.readOnly) {
    return invalid('The split needs a token, and an event with a thread: a comment, a schedule or a dispatch.');
  }
  return runInMode({ ...options, request: trigger.request ?? options.request }, async (run) => {
    if (options.mode === 'publish') return publish(run);
    const refusal = options.approvedPlan && (await approveByReview(run, forge, trigger, options.approvedPlan));
    return refusal || runCommand(run, orderOf({ trigger, options }) ?? { verb: 'due', text: '' }, { trigger, options });
  });
}

/** `options` name the owner's files. On a pull request those are the base branch's, and `workspace` is elsewhere. */
async function onThread(
  options: GitHubOptions,
  workspace: string,
  trigger: Trigger,
  forge: Forge,
  issue?: Issue,
): Promise<Result | Outcome> {
  // Hooks and git must not find a program in the agent's workspace. Its own commands may.
  const owners = { ...options, env: trustedEnv(options.env, workspace) };
  const visit = await visitOf(await openRun(owners), { options, trigger, forge, issue });
  if (isOutcome(visit)) return visit;
  const order = orderOf(visit);
  if (!order) return skipped('The comment asks for a step that this mode does not take.');
  return runInMode(owners, async (owner) => {
    const context = { ...owner.context, options, thread: threadOf(owner.context, visit) };
    const taskState = openTaskState(context, visit.store);
    return respond({ context, workspace: await openWorkspace(context, workspace), taskState }, visit, order);
  });
}

/** A schedule or a dispatch uses the task's own issue, unless its job names one step and so works by file. */
function usesOwnIssue({ mode = 'auto', readOnly, dir, cwd }: GitHubOptions): boolean {
  if (mode === 'publish') return dir !== undefined && fs.existsSync(handoverFile(path.resolve(cwd, dir)));
  return mode === 'auto' || mode === 'claim' || readOnly === true;
}

async function route(options: GitHubOptions): Promise<Result | Outcome> {
  const { event, thread, onEvent } = options;
  const trigger = event && !thread ? triggerOf(event) : ({ thread, step: 'due' } satisfies Trigger);
  if (isOutcome(trigger)) return trigger;
  const workspace = checkoutOf(options);
  const git = openGit(workspace, trustedEnv(options.env, workspace));
  const forge = await forgeFor(git, options, (message) =>
    onEvent?.({ type: 'warning', message, ts: new Date().toISOString() }),
  );
  const shared = { ...options, store: 'git' as const };

  if (typeof trigger.thread !== 'number') {
    const threaded = forge && trigger.thread && usesOwnIssue(options);
    return threaded ? onThread(shared, workspace, trigger, forge) : byFile(options, trigger, forge);
  }
  if (!forge) return invalid(`An issue or a pull request needs GitHub's API. ${NO_ACCESS}`);
  const issue = await forge.issue(trigger.thread);
  const visit = (trusted: GitHubOptions): Promise<Result | Outcome> =>
    onThread(trusted, workspace, trigger, forge, issue);
  return (issue.pull ? fromBase(git, issue.pull, shared, visit) : visit(shared)).catch(async (error) => {
    // No stage began, as when the task is broken, and whoever commented is waiting for an answer.
    const outcome = outcomeOf(error);
    const reply = marked(
      { task: path.parse(options.task).name },
      replyOf({ ...outcome, summary: "The run could not start. The job's log says why." }),
    );
    if ('comment' in trigger && !options.readOnly) await forge.post(issue.number, reply).catch(() => undefined);
    return outcome;
  });
}

/** The result of an end that came before any stage began. */
export const resultWithout = (options: Pick<GitHubOptions, 'task' | 'mode'>, outcome: Outcome): Result =>
  resultOf(newInvocation(stageOf(options)), path.parse(options.task).name, outcome);

/** Does what a GitHub event asks, or what is due on a thread. It never throws: every end is a result. */
export async function runOnGitHub(options: GitHubOptions): Promise<Result> {
  const { signal, env } = options;
  const ended = await route({ ...options, env: withGitCredentials(env) }).catch((error) =>
    signal?.aborted ? cancelled(signal.reason) : outcomeOf(error),
  );
  return 'version' in ended ? ended : resultWithout(options, ended);
}
