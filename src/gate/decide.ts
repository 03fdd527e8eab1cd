import { CONTROL_TOOLS } from './aliases.ts';
import { type Call, type Decision, deny, firstOf, type GateContext, type Ruling } from './call.ts';
import { answer, isGranted, withinCeiling } from './coverage.ts';
import { checkFloor } from './floor.ts';
import { askLayer, deniesOutright, findRule } from './layer.ts';
import { checkPaths } from './paths.ts';
import { admitMcp, checkPlanMode } from './plan-mode.ts';
import type { Layer } from './policy.ts';
import { admitRehearsed, checkRehearsal, isRehearsing } from './rehearsal.ts';
import { type CallStep, type PathAccess, stepsOf } from './steps.ts';

/** The gate: floor, mode, policy, and then the approved plan's answer to `ask`. It never throws. */
export function decide(call: Call, context: GateContext): Decision {
  try {
    return judge(call, context);
  } catch (error) {
    const reason = `The call could not be judged (${error instanceof Error ? error.message : error}). Try a simpler one.`;
    return { ...deny('unreadable', reason), class: 'write', operation: 'set', reads: [], writes: [], rates: [] };
  }
}

function judge(call: Call, context: GateContext): Decision {
  const steps = stepsOf(call, context);
  const changing = steps.filter((step) => step.changes);
  const first = (check: typeof checkFloor): Ruling | undefined => firstOf(steps, (step) => check(step, context));
  // An edit reads its file too, but to the rules it is one `set`.
  const ruled = changing.length > 0 ? [...changing, ...steps.filter((step) => step.part && !step.changes)] : steps;
  const floor = first(checkFloor);
  const ruling =
    floor ??
    first(checkJudgeable) ??
    first(checkPlanMode) ??
    first(checkRehearsal) ??
    first(checkPaths) ??
    strictest(ruled.map((step) => applyPolicy(call.tool_id, step, context)));
  const probe = context.mode === 'plan' && changing.some((step) => isGranted(step, context));
  const commands = changing.filter(({ part }) => part?.kind !== 'redirect');
  const check = context.mode === 'act' && commands.length > 0 && commands.every((step) => isGranted(step, context));
  return {
    ...ruling,
    reason: ruling.reason + (ruling.rule === 'mode' || isRehearsing(context) ? '' : gitHint(changing, context)),
    class: floor ? 'floor' : changing.length > 0 ? 'write' : 'read',
    operation: changing.length > 0 ? 'set' : 'get',
    ...(probe && { probe }),
    ...(check && { check }),
    reads: filesIn(steps.flatMap((step) => step.reads)),
    writes: filesIn(steps.flatMap((step) => step.writes)),
    rates: context.policy.flatMap((layer, index) => ratesOf(layer, index, call.tool_id, ruled)),
  };
}

function checkJudgeable({ problem, part, label }: CallStep): Ruling | undefined {
  if (problem) return deny('unreadable', `${label} ${problem}. Write it more simply, or as several commands.`);
  return part?.blocked ? deny('git', `${label} ${part.blocked}. No approval can override this.`) : undefined;
}

function applyPolicy(tool_id: string, step: CallStep, context: GateContext): Ruling {
  const rulings = context.policy.map((layer) =>
    admitRehearsed(admitMcp(askLayer(layer, tool_id, step), layer, step, context), step, context),
  );
  const ruling = strictest(rulings);
  const answered = ruling.decision === 'ask' ? answer(ruling, tool_id, step, context) : ruling;
  const wasAsked = rulings.some(({ decision, rule }) => decision === 'ask' || rule === 'approval_mode');
  return step.changes || wasAsked ? withinCeiling(answered, tool_id, step, context) : answered;
}

function strictest(rulings: Ruling[]): Ruling {
  const withVerdict = (verdict: Ruling['decision']): Ruling | undefined =>
    rulings.find(({ decision }) => decision === verdict);
  return (
    withVerdict('deny') ?? withVerdict('ask') ?? withVerdict('allow') ?? deny('policy', 'There is no policy. Name one.')
  );
}

function gitHint(changing: CallStep[], { sandboxed }: GateContext): string {
  const inShell = changing.some(
    ({ effect, part }) => effect?.kind === 'run' && part?.words[0]?.text === 'git' && !part.blocked,
  );
  return sandboxed && inShell ? ' The shell cannot write to .git: git writes go through the `git` tool group.' : '';
}

function filesIn(accesses: PathAccess[]): string[] {
  return [
    ...new Set(
      accesses.flatMap(({ path, reach, listed }) => (path !== undefined && reach !== 'name' && !listed ? path : [])),
    ),
  ];
}

function ratesOf(layer: Layer, place: number, tool_id: string, steps: CallStep[]): Decision['rates'] {
  const rates = [...new Set(steps.map((step) => findRule(layer, tool_id, step)))].flatMap((index) => {
    const per_minute = layer.rules[index]?.per_minute;
    return per_minute === undefined
      ? []
      : { key: `${place}:rules[${index}]`, per_minute, source: layer.source(['rules', index]) };
  });
  if (!layer.rate_limit || CONTROL_TOOLS.includes(tool_id)) return rates;
  return [...rates, { key: `${place}:rate_limit`, ...layer.rate_limit, source: layer.source(['rate_limit']) }];
}

const ONLY_WRITES = /^((write|edit|move|delete)_file|apply_patch|memory_store|git_commit_safe)$/;
const OUTLIVES = /^(memory_store|git_commit_safe)$/;
const MAY_WRITE = /^(shell_exec|git_safe|start_background_task|mcp__.*)$/;

/** Whether any call of the tool could be allowed, so that the model is not offered one that is always refused. */
export function couldAllow(tool_id: string, context: GateContext): boolean {
  const { mode, policy, sandboxed } = context;
  if (isRehearsing(context) && (OUTLIVES.test(tool_id) || (!sandboxed && tool_id.endsWith('_background_task'))))
    return false;
  const noShell = policy.some(({ plan_mode }) => plan_mode.shell_allowlist?.length === 0);
  if (mode === 'plan' && tool_id === 'shell_exec' && noShell) return false;
  const operations = ONLY_WRITES.test(tool_id) ? ['set'] : MAY_WRITE.test(tool_id) ? ['get', 'set'] : ['get'];
  return operations.some((operation) => !policy.some((layer) => deniesOutright(layer, tool_id, operation)));
}
