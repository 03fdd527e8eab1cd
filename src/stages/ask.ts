import { createBudgetTracker } from '../agent/budget.ts';
import { currentPlan } from '../approval/state.ts';
import { openPlanningEnv } from '../checks/planning-env.ts';
import { openTaskTrees } from '../checks/task-trees.ts';
import { agentName } from '../config/agent.ts';
import { endedBy, invalid, isOutcome, type Outcome } from '../core/result.ts';
import { questionBriefing } from '../drivers/assignments.ts';
import { drive } from '../drivers/driver.ts';
import { planningDriver } from '../drivers/planning.ts';
import { limitsFor, NOTHING_SPENT } from '../plan/budget.ts';
import type { RunContext } from '../runtime/context.ts';
import { startDeadline } from '../runtime/deadline.ts';
import type { ExecutionEnv } from '../runtime/execution-env.ts';
import type { Run } from '../runtime/run.ts';
import { openToolRuntime } from '../runtime/tool-runtime.ts';

/** An answer is prose, and only probes or an agent's own `command` can need what `setup` installs. */
function forQuestion(context: RunContext): RunContext {
  const { task } = context.config;
  const needsSetup = task.agent ? agentName(task.agent) === 'command' : task.probes.length > 0;
  const setup = needsSetup ? task.setup : undefined;
  return { ...context, config: { ...context.config, task: { ...task, output: undefined, setup } } };
}

/** Answers with the rights and the budget of a planning. It takes no lease, and leaves the task's state as it is. */
export async function ask(run: Run, question: string): Promise<Outcome> {
  if (!question.trim()) return invalid('The question is empty.');
  const { workspace, taskState } = run;
  const context = forQuestion(run.context);
  const { task, policy, inputs } = context.config;
  const state = await taskState.stored();
  const pending = ['proposed', 'stopped'].includes(state.phase) ? currentPlan(state) : undefined;
  const baseline = await workspace.trees.snapshot();
  const budget = createBudgetTracker(limitsFor('plan', task.limits, policy), NOTHING_SPENT);
  const deadline = startDeadline(context, budget);
  const { signal } = deadline;
  const taskTrees = openTaskTrees(context, workspace, { baseline, use: 'once', signal });
  let environment: ExecutionEnv | undefined;
  try {
    // An agent that `setup` installs is only on the scratch tree.
    const opened =
      task.agent && task.setup?.length
        ? await taskTrees.scratch(baseline.tree)
        : await openPlanningEnv(context, workspace, { taskTrees, tree: baseline.tree, signal });
    if (isOutcome(opened)) return opened;
    environment = opened;
    const runtime = await openToolRuntime(context, opened, {});
    const request = { inputs, request: question, requested_by: [] };
    const assignment = { ...(await questionBriefing(context, runtime, pending)), runtime, budget, request };
    const stop = await drive(await planningDriver(context, assignment), assignment, async () => undefined);
    if (isOutcome(stop)) return stop;
    // An outside agent may answer with a question of its own.
    const summary = stop.kind === 'finished' ? stop.summary : stop.kind === 'asked' ? stop.question : '';
    return { status: 'succeeded', summary };
  } catch (error) {
    return endedBy(signal)(error);
  } finally {
    deadline.clear();
    await environment?.close();
    await taskTrees.close();
  }
}
