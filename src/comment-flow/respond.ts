import fs from 'node:fs';
import { endedBy, exitCode, failed, isOutcome, messageOf, type Outcome } from '../core/result.ts';
import { ForgeError } from '../forge/error.ts';
import { asComments } from '../forge/reply.ts';
import type { Run } from '../runtime/run.ts';
import { authorize } from './authorize.ts';
import { checkOutHead, fetchMergeBase, type Restorable } from './checkout.ts';
import { claimForNextJob } from './claim.ts';
import { type FlowCommand, interpret } from './commands.ts';
import type { ThreadEvent } from './event.ts';
import { markHandled, type ThreadOutcome, unmarkIfFree } from './handled.ts';
import { handoverFile, openStateCopy, takeOver, writeHandover } from './handover.ts';
import { objection } from './objection.ts';
import { runsAgent } from './options.ts';
import { answer } from './reply.ts';
import { runCommand } from './steps.ts';

/** A request that fails here was no part of publishing, which reports its own. */
export const unanswered = ({ message }: ForgeError): Outcome =>
  failed('internal', `The forge did not answer. ${message}\nAn approval still stands: \`/runner retry\` finds it.`);

const endOf =
  ({ context: { signal } }: Run) =>
  (error: unknown): Outcome =>
    error instanceof ForgeError && !signal.aborted ? unanswered(error) : endedBy(signal)(error);

/** The stage on a thread: checks who asks, does what was asked, and answers there. */
export async function respond(run: Run, event: ThreadEvent, command: FlowCommand): Promise<Outcome> {
  const outcome: ThreadOutcome = run.context.redactor.value(await handle(run, event, command).catch(endOf(run)));
  const { status, reason, repeated, reported, awaitsMore } = outcome;
  const summary = asComments(outcome.summary);
  const paused = awaitsMore && event.options.succeedsOnPause;
  const result: Outcome = paused ? { status: 'waiting', summary } : { status, reason, summary, repeated };
  if (reported || event.options.readOnly || status === 'skipped') return result;
  try {
    await answer(run, event, outcome);
    return result;
  } catch (error) {
    const cause = `The thread could not be told: ${messageOf(error)}`;
    const hasFailed = exitCode(result) !== 0 && result.status !== 'needs_approval';
    if (hasFailed) return { ...result, summary: `${result.summary}\n${cause}` };
    const next = 'Nothing is lost: `/runner retry` posts a plan that is waiting.';
    return failed('publish', `${cause}\n${next} The step ended with: ${result.summary}`);
  }
}

async function handle(run: Run, event: ThreadEvent, given: FlowCommand): Promise<ThreadOutcome> {
  const { context, taskState } = run;
  const { options, issue, forge, comment } = event;
  // The claim has checked the sender, and finished work must reach the store whatever has happened since.
  if (options.mode === 'publish' && fs.existsSync(handoverFile(context.folder.dir))) return takeOver(run, event);
  const refusal = await authorize(context, event);
  if (refusal) return refusal;
  if (options.mode === 'publish') return takeOver(run, event);

  const state = await taskState.stored();
  const command = await interpret(context, event, given, state);
  if (isOutcome(command)) return command;
  const objected = objection(command, state, event, context.config.policy);
  if (objected) return objected;

  if (options.readOnly) {
    const copy = command.verb === 'ask' ? run : await openStateCopy(run, event, command);
    if ('status' in copy) return copy;
    return writeHandover(copy, event, await execute(copy, event, command));
  }
  const repeated = await markHandled(run, event, command);
  if (repeated) return repeated;
  // The reaction is a courtesy, and nothing depends on it.
  if (issue && comment) await forge.acknowledge(issue, comment).catch(() => undefined);
  const outcome = await execute(run, event, command);
  await unmarkIfFree(run, event, outcome);
  // Of events that arrive together, the job that planned posts the plan.
  const isBystander = event.trigger.at && outcome.status === 'waiting' && options.platform.ci?.attempt === 1;
  return isBystander ? { ...outcome, reported: true } : outcome;
}

/** Runs the command, on a pull request at its head. It never throws. */
async function execute(run: Run, event: ThreadEvent, command: FlowCommand): Promise<Outcome> {
  const { issue, options } = event;
  const { git } = run.workspace;
  let base: Restorable | undefined;
  let head: Restorable | undefined;
  try {
    head = issue?.pull && (await checkOutHead(git, issue.pull));
    base = issue?.pull && runsAgent(options) ? await fetchMergeBase(git, issue.pull) : undefined;
    return await (options.mode === 'claim' ? claimForNextJob(run, command, event) : runCommand(run, command, event));
  } catch (error) {
    return endOf(run)(error);
  } finally {
    await base?.restore();
    await head?.restore();
  }
}
