import type { BudgetTracker } from '../agent/budget.ts';
import type { ToolRuntime } from '../agent/call.ts';
import { type PromptContext, SAY } from '../agent/prompts.ts';
import type { AgentTool, StopReason } from '../agent/stop-reason.ts';
import { checksFailed } from '../checks/run.ts';
import { type Check, endedBy, isOutcome, type Outcome } from '../core/result.ts';
import type { Mode } from '../gate/call.ts';
import type { PlanRequest } from '../plan/plan.ts';
import type { RunContext } from '../runtime/context.ts';

const MAX_TRIES = 3;

/** The work of one planning or one act. */
export interface Assignment {
  /** Which of the task's models does it. A rehearsal is `plan`, though its gate is in `act`. */
  mode: Mode;
  runtime: ToolRuntime;
  budget: BudgetTracker;
  /** The tool that only this stage has: `submit_plan` or `request_approval`. A question has none. */
  stageTool?: AgentTool;
  request: PlanRequest;
  /** The first message. */
  brief(about: PromptContext): string;
  /** A transcript to go on from. */
  resume?: string;
  /** Saves the work and the spending so far. To be awaited before each model request. */
  checkpoint?(): Promise<void>;
}

/** Whoever does the work: our loop, an outside agent or an MCP client. */
export interface Driver {
  /** Works until it stops. It is called again, with `feedback`, when the runner does not accept the work. */
  run(feedback?: string): Promise<StopReason | Outcome>;
  /** Learns how it all ended. */
  close?(end: StopReason | Outcome): Promise<void>;
}

/** Whatever needs a key or a server fails here, before an approval is used up. */
export type OpenDriver = (context: RunContext, assignment: Assignment) => Promise<Driver>;

/** Why the runner does not accept the work: what the driver is told, and how the stage ends if that does not help. */
export interface Objection {
  feedback: string;
  outcome: Outcome;
}

/** The runner's verdict on a driver that stopped. An outcome ends the stage at once. */
export type Review = (stop: StopReason) => Promise<Objection | Outcome | undefined>;

/** `next` tells the driver what to do about the failures. */
export function objectionTo(failures: Check[] | Outcome, next: string): Objection | Outcome | undefined {
  if (isOutcome(failures)) return failures;
  return failures.length > 0
    ? { feedback: SAY.checksFailed(failures, next), outcome: checksFailed(failures) }
    : undefined;
}

/** Runs the driver and the review until the work is accepted or the tries are spent. It never throws. */
export async function drive(driver: Driver, { runtime }: Assignment, review: Review): Promise<StopReason | Outcome> {
  async function tryUntilAccepted(earlier?: Objection, tries = 1): Promise<StopReason | Outcome> {
    const stop = await driver.run(earlier && runtime.redactor.text(earlier.feedback));
    if (isOutcome(stop)) {
      const gaveUp = earlier && (stop.reason === 'incomplete' || stop.reason === 'model');
      return gaveUp ? { ...earlier.outcome, summary: `${earlier.outcome.summary} ${stop.summary}` } : stop;
    }
    const verdict = await review(stop);
    if (!verdict || isOutcome(verdict)) return verdict ?? stop;
    return tries < MAX_TRIES ? tryUntilAccepted(verdict, tries + 1) : verdict.outcome;
  }

  const end = await tryUntilAccepted().catch(endedBy(runtime.context.signal));
  if ('output' in end) runtime.emit({ type: 'output', value: end.output });
  await driver.close?.(end);
  return end;
}
