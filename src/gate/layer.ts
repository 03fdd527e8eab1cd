import { fnmatch } from '../core/fnmatch.ts';
import { CONTROL_TOOLS, matchesTool } from './aliases.ts';
import { type Decision, deny, type Ruling } from './call.ts';
import { matchesHost } from './hosts.ts';
import { catches, permits } from './patterns.ts';
import type { Layer, Rule } from './policy.ts';
import type { CallStep } from './steps.ts';

const operationOf = (step: CallStep): Decision['operation'] => (step.changes ? 'set' : 'get');

/** What one policy file says of one step, with no regard to the plan. */
export function askLayer(layer: Layer, tool_id: string, step: CallStep): Ruling {
  const ruling =
    forbidden(layer, step) ??
    withGitSafety(layer, step, byRule(layer, tool_id, step) ?? byDefault(layer, tool_id, step));
  if (ruling.decision !== 'ask' || layer.approval_mode === 'ask') return ruling;
  const reason =
    layer.approval_mode === 'allow'
      ? 'The policy allows whatever would need approval.'
      : `${step.label} would need approval, and the policy denies all that does. Do the task without it.`;
  return { decision: layer.approval_mode, rule: 'approval_mode', source: layer.source(['approval_mode']), reason };
}

/** The index of the first rule that matches, or -1. */
export function findRule({ rules }: Layer, tool_id: string, step: CallStep): number {
  const { part } = step;
  return rules.findIndex((rule) => {
    const { command, decision } = rule;
    if (command === undefined) return applies(rule, tool_id, operationOf(step));
    if (part === undefined) return false;
    if (decision === 'allow') return applies(rule, tool_id, operationOf(step)) && permits(command, part);
    // What is restricted in the shell is restricted in every tool that runs commands.
    return [tool_id, 'shell_exec'].some((id) => applies(rule, id, operationOf(step))) && catches(command, part);
  });
}

function applies(rule: Rule, tool_id: string, operation: string): boolean {
  const named = CONTROL_TOOLS.includes(tool_id) ? rule.tool_id === tool_id : matchesTool(rule.tool_id, tool_id);
  return named && fnmatch(rule.operation, operation);
}

/** Whether the layer denies every call of this tool and operation, whatever its command. */
export function deniesOutright(layer: Layer, tool_id: string, operation: string): boolean {
  const rule = layer.rules.find((one) => applies(one, tool_id, operation) && (!one.command || one.decision !== 'deny'));
  const byDefault = layer.default_by_operation[operation as Decision['operation']] ?? layer.default_decision;
  return rule ? rule.decision === 'deny' : byDefault === 'deny' && !CONTROL_TOOLS.includes(tool_id);
}

function forbidden(layer: Layer, { part, effect, label }: CallStep): Ruling | undefined {
  const index = part ? layer.command_blacklist.findIndex((pattern) => catches(pattern, part)) : -1;
  if (index >= 0) {
    const reason = `${label} is caught by the blacklist's \`${layer.command_blacklist[index]}\`. Do the task without it.`;
    return deny(`command_blacklist[${index}]`, reason, layer.source(['command_blacklist', index]));
  }
  const host = effect?.kind === 'reach' ? effect.host : undefined;
  if (host === undefined || layer.network.allow.some((pattern) => matchesHost(pattern, host))) return undefined;
  return deny(
    'network.allow',
    `${host} is not among the hosts that the policy allows. Do the task without it.`,
    layer.source(['network', 'allow']),
  );
}

function byRule(layer: Layer, tool_id: string, step: CallStep): Ruling | undefined {
  const index = findRule(layer, tool_id, step);
  const rule = layer.rules[index];
  return rule && rulingOf(rule.decision, `rules[${index}]`, layer.source(['rules', index]), step, rule.reason);
}

function byDefault(layer: Layer, tool_id: string, step: CallStep): Ruling {
  if (CONTROL_TOOLS.includes(tool_id))
    return { decision: 'allow', rule: 'control', reason: 'A run can always end or ask.' };
  const operation = operationOf(step);
  const verdict = layer.default_by_operation[operation];
  const decision = verdict ?? layer.default_decision;
  const [category] = step.categories;
  const waived = decision === 'ask' && step.changes && category && !layer.confirm[category];
  const key = waived ? ['confirm', category] : verdict ? ['default_by_operation', operation] : ['default_decision'];
  return rulingOf(waived ? 'allow' : decision, key.join('.'), layer.source(key), step);
}

/** However the command came to be allowed, a risky git operation still needs the plan unless `confirm.git` is off. */
function withGitSafety(layer: Layer, step: CallStep, ruling: Ruling): Ruling {
  if (ruling.decision === 'deny' || !step.part?.flagged?.length || !layer.confirm.git) return ruling;
  return rulingOf(
    'ask',
    'confirm.git',
    layer.source(['confirm', 'git']),
    step,
    `Take care: ${step.part.flagged.join(', and ')}`,
  );
}

function rulingOf(decision: Ruling['decision'], rule: string, source: string, step: CallStep, why?: string): Ruling {
  const said = {
    allow: step.changes ? `${step.label} is allowed by the policy.` : 'It only reads.',
    ask: `${step.label} needs approval.`,
    deny: `${step.label} is denied by the policy.`,
  }[decision];
  const note = why ? ` ${why.replace(/(?<![.!?])$/, '.')}` : '';
  return { decision, rule, source, reason: said + note + (decision === 'deny' ? ' Do the task without it.' : '') };
}
