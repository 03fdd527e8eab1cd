import type { BudgetTracker } from '../agent/budget.ts';
import type { ToolRuntime } from '../agent/call.ts';
import { type PromptContext, SAY } from '../agent/prompts.ts';
import type { AgentTool, StopReason } from '../agent/stop-reason.ts';
import { checksFailed } from '../checks/run.ts';
import { type Check, endedBy, isOutcome, type Outcome } from '../core/result.ts';
import type { PlanRequest } from '../plan/plan.ts';
import type { RunContext } from '../runtime/context.ts';

const MAX_TRIES = 3;

/** The work of one planning or one act. */
export interface Assignment {
  runtime: ToolRuntime;
  budget: BudgetTracker;
  /** The tool that only this stage has: `submit_plan` or `request_approval`. */
  stageTool: AgentTool;
  request: PlanRequest;
  /** The first message. */
  brief(about: PromptContext): string;
  /** A transcript to go on from. */
  resume?: string;
}

/** Whoever does the work: our loop, or an MCP client. */
export interface Driver {
  /** Works until it stops. It is called again, with `feedback`, when the runner does not accept the work. */
  run(feedback?: string): Promise<StopReason | Outcome>;
  /** Learns how it all ended. */
  close?(end: StopReason | Outcome): Promise<void>;
}

/** Whatever needs a key or a server fails here, before an approval is used up. */
export type OpenDriver = (context: RunContext, assignment: Assignment) => Promise<Driver>;

/** The runner's verdict on a driver that stopped: the checks that fail, if any, or an outcome that ends the stage. */
export type Review = (stop: StopReason) => Promise<Check[] | Outcome>;

/** Runs the driver and the checks until they pass or the tries are spent. It never throws. */
export async function drive(driver: Driver, { runtime }: Assignment, review: Review): Promise<StopReason | Outcome> {
  const next = runtime.gate.mode === 'act' ? SAY.fixChecks : SAY.planForChecks;

  async function tryUntilAccepted(): Promise<StopReason | Outcome> {
    let failures: Check[] = [];
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const stop = await driver.run(tries > 0 ? runtime.redactor.text(SAY.checksFailed(failures, next)) : undefined);
      if (isOutcome(stop)) {
        const gaveUp = failures.length > 0 && (stop.reason === 'incomplete' || stop.reason === 'model');
        return gaveUp ? checksFailed(failures, stop.summary) : stop;
      }
      const verdict = await review(stop);
      if (isOutcome(verdict)) return verdict;
      if (verdict.length === 0) return stop;
      failures = verdict;
    }
    return checksFailed(failures);
  }

  const end = await tryUntilAccepted().catch(endedBy(runtime.context.signal));
  if ('output' in end) runtime.emit({ type: 'output', value: end.output });
  await driver.close?.(end);
  return end;
}
