import { deny, type GateContext, type Ruling } from './call.ts';
import { isGranted, onAllowlist } from './coverage.ts';
import { nearestEntry } from './nearest.ts';
import type { Layer } from './policy.ts';
import type { CallStep } from './steps.ts';

const OPERATORS = /[|&;<>$`\n]/;

/** Plan mode changes nothing. Probes run on a throw-away copy, and the policy can admit MCP tools. */
export function checkPlanMode(step: CallStep, context: GateContext): Ruling | undefined {
  if (context.mode !== 'plan') return undefined;
  const { effect, label } = step;
  if (effect?.kind === 'run' && effect.background)
    return deny('mode', 'Plan mode starts no background tasks. List the command in the plan instead.');
  const probe = isGranted(step, context);
  const admitted = effect?.kind === 'mcp' && context.policy.every(({ plan_mode }) => plan_mode.mcp === 'all');
  if (step.changes && !probe && !admitted) {
    const nearest = nearestEntry(step.part, context.granted, context);
    const next = nearest ? 'Run that, or' : 'Explore with read-only tools, then';
    return deny(
      'mode',
      `${label} ${step.changes}, and plan mode is read-only.${nearest} ${next} list this in submit_plan.`,
    );
  }
  if (effect?.kind !== 'run') return undefined;
  return context.policy.map((layer) => checkShell(layer, effect.script, step, probe, context)).find(Boolean);
}

function checkShell(
  layer: Layer,
  script: string,
  { part, label }: CallStep,
  probe: boolean,
  { granted }: GateContext,
): Ruling | undefined {
  const { shell_allowlist: list, operators } = layer.plan_mode;
  const refuse = (key: string, reason: string): Ruling =>
    deny(`plan_mode.${key}`, reason, layer.source(['plan_mode', key]));
  if (list?.length === 0)
    return refuse('shell_allowlist', 'The policy allows no shell in plan mode. Use the file and search tools.');
  const operator = operators === 'reject' && !granted.includes(script) && OPERATORS.exec(script.trim())?.[0];
  if (operator) {
    return refuse(
      'operators',
      `The policy rejects shell operators in plan mode, and this has ${JSON.stringify(operator)}. Run one plain command at a time.`,
    );
  }
  if (!list || probe || part?.kind !== 'command') return undefined;
  return onAllowlist(list, part)
    ? undefined
    : refuse('shell_allowlist', `${label} is not on plan mode's list. Use one of: ${list.join(', ')}.`);
}

/** `plan_mode.mcp: all` allows MCP writes while planning, except where an explicit rule says `ask`. */
export function admitMcp(ruling: Ruling, layer: Layer, { effect, changes }: CallStep, { mode }: GateContext): Ruling {
  const admitted = mode === 'plan' && effect?.kind === 'mcp' && changes && layer.plan_mode.mcp === 'all';
  if (!admitted || ruling.decision !== 'ask' || ruling.rule.startsWith('rules')) return ruling;
  const reason = 'The policy admits every MCP tool to plan mode.';
  return { decision: 'allow', rule: 'plan_mode.mcp', source: layer.source(['plan_mode', 'mcp']), reason };
}
