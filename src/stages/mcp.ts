import type { CallResult } from '../agent/call.ts';
import { finish } from '../agent/control.ts';
import { SAY } from '../agent/prompts.ts';
import { stopped } from '../agent/stop-reason.ts';
import type { Config } from '../config/load.ts';
import { loadPolicy } from '../config/policy.ts';
import { type Check, failed, isOutcome, type Outcome, type Result } from '../core/result.ts';
import { describeAllowed } from '../gate/describe.ts';
import { type Pipes, serve } from '../mcp/server.ts';
import { NO_SCOPE } from '../plan/draft.ts';
import { renderPlan } from '../plan/render.ts';
import type { StageOptions } from '../runtime/options.ts';
import { actOn } from './act.ts';
import { type ApprovedPlan, admit } from './acting/admit.ts';
import { runStage, type Session } from './session/session.ts';
import { readState } from './session/state.ts';
import { openDesk, withWorkbench } from './session/workbench.ts';

/** Without a task file, this names the run folder. */
const NAME = 'mcp';

/** Serves the tools to an MCP client until it leaves. Stdout belongs to the protocol. */
export function serveMcp(options: Omit<StageOptions, 'task'> & { task?: string }, pipes: Pipes): Promise<Result> {
  const named = { ...options, task: options.task ?? NAME };
  return options.task === undefined
    ? runStage('mcp', named, (session) => serveByPolicy(session, pipes), bareConfig)
    : runStage('mcp', named, (session) => serveTask(session, pipes));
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

async function serveTask(session: Session, pipes: Pipes): Promise<Outcome> {
  const admitted = await admit(session, await readState(session), ['proposed']);
  if (!isOutcome(admitted)) return serveByPlan(session, admitted, pipes);
  // Whoever names a plan means that plan. Otherwise a client that restarts its server should still get one.
  if (session.options.planFile ?? session.options.approvalFile) return admitted;
  session.emit({ type: 'warning', message: `Serving without a plan. ${admitted.summary}` });
  return serveByPolicy(session, pipes);
}

/** Read-only, unless the command line gives a policy. Then what it allows by itself runs, and any ask is declined. */
function serveByPolicy(session: Session, pipes: Pipes): Promise<Outcome> {
  const approved = session.options.policy?.length ? { ...NO_SCOPE, trust: [] } : undefined;
  return withWorkbench(session, { mode: approved ? 'act' : 'plan' }, async (bench) => {
    const desk = await openDesk(session, bench, { approved, signal: session.signal });
    const ending = await serve({ desk, instructions: describeAllowed(desk.situation) }, pipes);
    return ending?.kind === 'stopped' ? ending.outcome : { status: 'succeeded', summary: 'The client left.' };
  });
}

/** An act in which the client stands in for the model. */
function serveByPlan(session: Session, admitted: ApprovedPlan, pipes: Pipes): Promise<Outcome> {
  return actOn(session, admitted, {
    tree: admitted.span.tree,
    note: admitted.state.work?.note,
    async drive(desk, check) {
      const next = 'Carry out this approved plan, then call finish, which runs the checks.';
      const ending = await serve(
        {
          desk: { ...desk, tools: [...desk.tools, finish()] },
          instructions: [next, renderPlan(admitted.plan), describeAllowed(desk.situation)].join('\n\n'),
          review: (answered) => checked(answered, check),
        },
        pipes,
      );
      return ending ?? stopped(failed('incomplete', 'The client left without calling finish.'));
    },
  });
}

async function checked(answered: CallResult, check: () => Promise<Check[] | Outcome>): Promise<CallResult> {
  const found = answered.ending?.kind === 'finished' ? await check() : [];
  if (!Array.isArray(found)) return { text: found.summary, error: true, ending: stopped(found) };
  return found.length > 0 ? { text: SAY.checksFailed(found, SAY.fixChecks), error: true } : answered;
}
