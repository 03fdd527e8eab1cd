import { finishWith } from '../agent/output.ts';
import type { Config } from '../config/load.ts';
import { loadPolicy } from '../config/policy.ts';
import { failed, isOutcome, type Outcome, type Result } from '../core/result.ts';
import type { OpenDriver } from '../drivers/driver.ts';
import { mcpDriver } from '../drivers/mcp.ts';
import { describeAllowed } from '../gate/describe.ts';
import type { Pipes } from '../mcp/server.ts';
import { NO_SCOPE } from '../plan/draft.ts';
import type { Plan } from '../plan/plan.ts';
import { renderPlan } from '../plan/render.ts';
import { admit } from '../revisions/admit.ts';
import { openEnvironment } from '../runtime/execution-env.ts';
import type { StageOptions } from '../runtime/options.ts';
import type { Run } from '../runtime/run.ts';
import { runStage } from '../runtime/run-stage.ts';
import { openToolRuntime } from '../runtime/tool-runtime.ts';
import { actWith } from './act.ts';

/** Without a task file, this names the run folder. */
const NAME = 'mcp';

/** Serves the tools to an MCP client until it leaves. Stdout belongs to the protocol. */
export function serveMcp(options: Omit<StageOptions, 'task'> & { task?: string }, pipes: Pipes): Promise<Result> {
  const named = { ...options, task: options.task ?? NAME };
  return options.task === undefined
    ? runStage('mcp', named, (run) => serveByPolicy(run, pipes), bareConfig)
    : runStage('mcp', named, (run) => serveTask(run, pipes));
}

async function bareConfig(options: StageOptions): Promise<Config> {
  const { digest, ...loaded } = await loadPolicy(options);
  const lists = { tools: [], probes: [], verify: [], hosts: [], env: [] };
  const maps = { inputs: {}, limits: {}, mcp_servers: {}, memory: {} };
  return {
    ...loaded,
    task: { ...lists, ...maps, name: NAME, prompt: '', edit_tool: 'search_replace', publish: 'none' },
    taskFile: '',
    inputs: {},
    digests: { task: '', policy: digest },
  };
}

async function serveTask(run: Run, pipes: Pipes): Promise<Outcome> {
  const { options, emit } = run.context;
  const state = await run.taskState.current();
  if (isOutcome(state)) return state;
  const approved = await admit(run, state, 'proposed');
  if (!isOutcome(approved)) return actWith(clientFor(approved.plan, pipes), run, approved);
  // Whoever names a plan means that plan. Otherwise a client that restarts its server should still get one.
  if (options.planFile ?? options.approvalFile) return approved;
  emit({ type: 'warning', message: `Serving without a plan. ${approved.summary}` });
  return serveByPolicy(run, pipes);
}

/** The client does an act's work in place of the model. */
function clientFor(plan: Plan, pipes: Pipes): OpenDriver {
  return async ({ config }, { runtime, budget }) => {
    const next = 'Carry out this approved plan, then call finish, which runs the checks.';
    const instructions = [next, renderPlan(plan), describeAllowed(runtime.gate)].join('\n\n');
    const onLeaving = failed('incomplete', 'The client left without calling finish.');
    return mcpDriver(
      {
        runtime: { ...runtime, tools: [...runtime.tools, finishWith(config.task.output)] },
        budget,
        instructions,
        onLeaving,
      },
      pipes,
    );
  };
}

/** Read-only, unless the command line gives a policy. Then what it allows by itself runs, and any ask is declined. */
async function serveByPolicy({ context, workspace }: Run, pipes: Pipes): Promise<Outcome> {
  const approved = context.options.policy?.length ? { ...NO_SCOPE, trust: [] } : undefined;
  const environment = await openEnvironment(context, workspace, { mode: approved ? 'act' : 'plan' });
  if (isOutcome(environment)) return environment;
  try {
    // With no plan there is no work to be stuck on, and the client may stay as long as it likes.
    const runtime = { ...(await openToolRuntime(context, environment, { approved })), detectLoop: undefined };
    const onLeaving: Outcome = { status: 'succeeded', summary: 'The client left.' };
    const driver = mcpDriver({ runtime, instructions: describeAllowed(runtime.gate), onLeaving }, pipes);
    const stop = await driver.run();
    await driver.close?.(stop);
    return isOutcome(stop) ? stop : onLeaving;
  } finally {
    await environment.close();
  }
}
