import { exitCode, type Outcome, type Result } from '../core/result.ts';
import { tallyOf } from '../events/tally.ts';
import type { Invocation, RunContext } from './context.ts';
import { readIntactPlan } from './plan-file.ts';

export function resultOf({ id, stage, started, events }: Invocation, task: string, outcome: Outcome): Result {
  const { status, reason, summary } = outcome;
  const { output, ...tally } = tallyOf(events);
  const answered = output !== undefined && exitCode(outcome) === 0;
  const rest = { webhooks: [], session_id: id, duration_ms: Date.now() - started };
  return { version: 1, status, reason, summary, stage, task, ...tally, ...rest, ...(answered && { output }) };
}

export async function reportOf({ folder, events }: RunContext, result: Result): Promise<string> {
  const { renderRunReport } = await import('../report/run.ts');
  const plan = result.plan_id ? await readIntactPlan(folder.plan) : undefined;
  return renderRunReport({ result, plan: plan?.id === result.plan_id ? plan : undefined, events });
}

/** Whether, since the event at `index`, the model has answered or the agent has made a call. */
export const agentStarted = ({ events }: RunContext, index: number): boolean =>
  events.slice(index).some(({ type }) => type === 'model_request' || type === 'tool_call');
