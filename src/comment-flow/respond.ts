import fs from 'node:fs';
import { endedBy, exitCode, failed, messageOf, type Outcome } from '../core/result.ts';
import { asComments } from '../forge/reply.ts';
import type { Run } from '../runtime/run.ts';
import { authorize } from './authorize.ts';
import { checkOutHead } from './checkout.ts';
import { claimForNextJob } from './claim.ts';
import { type FlowCommand, objection, withRejection } from './commands.ts';
import type { ThreadEvent } from './event.ts';
import { markHandled, type ThreadOutcome, unmarkIfFree } from './handled.ts';
import { handoverFile, openStateCopy, takeOver, writeHandover } from './handover.ts';
import { answer } from './reply.ts';
import { runCommand } from './steps.ts';

/** The stage on a thread: checks who asks, does what was asked, and answers there. */
export async function respond(run: Run, event: ThreadEvent, command: FlowCommand): Promise<Outcome> {
  const { signal, redactor } = run.context;
  const { reported, ...ended }: ThreadOutcome = await handle(run, event, command).catch(endedBy(signal));
  const outcome = redactor.value(ended);
  const result = { ...outcome, summary: asComments(outcome.summary) };
  if (reported || event.options.readOnly || outcome.status === 'skipped') return result;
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
  const command = await withRejection(context, event, given, state);
  const objected = objection(command, state, issue?.pull);
  if (objected) return objected;

  if (options.readOnly) {
    const copy = await openStateCopy(run, event, command);
    if ('status' in copy) return copy;
    return writeHandover(copy, event, await execute(copy, event, command));
  }
  const repeated = await markHandled(run, event, command);
  if (repeated) return repeated;
  // The reaction is a courtesy, and nothing depends on it.
  if (issue && comment) await forge.acknowledge(issue, comment).catch(() => undefined);
  const outcome = await execute(run, event, command);
  await unmarkIfFree(run, event, outcome);
  return outcome;
}

/** Runs the command, on a pull request at its head. It never throws. */
async function execute(run: Run, event: ThreadEvent, command: FlowCommand): Promise<Outcome> {
  const { issue, options } = event;
  let head: Awaited<ReturnType<typeof checkOutHead>>;
  try {
    head = issue?.pull && (await checkOutHead(run.workspace.git, issue.pull));
    return await (options.mode === 'claim' ? claimForNextJob(run, command, event) : runCommand(run, command, event));
  } catch (error) {
    return endedBy(run.context.signal)(error);
  } finally {
    await head?.restore();
  }
}
