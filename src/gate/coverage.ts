import { fnmatch } from '../core/fnmatch.ts';
import { someOf } from '../core/wording.ts';
import type { Part } from '../shell/part.ts';
import { isCosmetic, nameOf } from '../shell/variables.ts';
import type { GateContext, Ruling } from './call.ts';
import { isListed, isVerbatim } from './entries.ts';
import { coversPath, shorten } from './globs.ts';
import { matchesHost } from './hosts.ts';
import type { Scope } from './policy.ts';
import type { CallStep } from './steps.ts';

/** Turns an `ask` into `allow` where the task, the approved plan or the approver's trust covers the step. */
export function answer(asked: Ruling, tool_id: string, step: CallStep, context: GateContext): Ruling {
  const { approved, mode, policy } = context;
  const allow = (rule: string, why: string): Ruling => ({ decision: 'allow', rule, reason: `${step.label} ${why}.` });
  if (isGranted(step, context))
    return mode === 'plan'
      ? allow('probes', "is one of the task's probes, or on plan mode's list")
      : allow('verify', "is one of the task's checks");
  if (mode === 'plan')
    return { ...asked, reason: `${asked.reason} Nothing is approved while planning, so use another tool.` };
  if (context.rehearsal)
    return { ...asked, reason: `${asked.reason} Nothing is approved yet: do without it, or list it in submit_plan.` };
  if (approved && covers(approved, tool_id, step, context)) return allow('plan', 'is in the approved plan');
  const trusted = step.categories.map(
    (category) =>
      approved?.trust.includes(category) && policy.every(({ approvals }) => approvals.trust.includes(category)),
  );
  if (trusted.length > 0 && trusted.every(Boolean)) return allow('trust', 'is of a kind that the approver trusted');
  if (!approved) return { ...asked, reason: `${asked.reason} It runs only if an approved plan covers it.` };
  const entries = entriesFor(approved, step).map((entry) => `\`${entry}\``);
  const listed = entries.length > 0 ? `, and lists ${someOf(entries)}` : '';
  const next = 'Do not retry it in another form: keep to the plan, or use request_approval.';
  return {
    ...asked,
    reason: `${asked.reason} The approved plan does not cover it${mismatch(step, context)}${listed}. ${next}`,
  };
}

/** The list in which a plan would name this step. */
function entriesFor(scope: Scope, { effect, part, reads, writes }: CallStep): string[] {
  if (part && part.kind !== 'redirect') return scope.commands;
  if (effect?.kind === 'reach') return scope.hosts;
  return reads.length + writes.length > 0 ? scope.paths : scope.tools;
}

/**
 * Whether the owner names the command: as a probe or a check, or on every layer's list for plan mode. The gate cannot
 * prove a listed program that it does not know to be read-only, so that too runs on the throw-away copy.
 */
export function isGranted(step: CallStep, context: GateContext): boolean {
  const { effect, part } = step;
  if (effect?.kind !== 'run') return false;
  const admitted =
    context.mode === 'plan' &&
    part?.unknown &&
    part.env.every(isCosmetic) &&
    context.policy.every(({ plan_mode }) => onAllowlist(plan_mode.shell_allowlist ?? [], part));
  return admitted || listsCommand(context.granted, step, context);
}

export const onAllowlist = (list: string[], { words }: Part): boolean =>
  list.some((entry) =>
    entry
      .trim()
      .split(/\s+/)
      .every((word, index) => word === words[index]?.text || (word === '*' && index > 0)),
  );

function covers(scope: Scope, tool_id: string, step: CallStep, context: GateContext): boolean {
  const { effect, part } = step;
  if (part && part.kind !== 'redirect') return listsCommand(scope.commands, step, context);
  if (effect?.kind === 'reach' && effect.host)
    return scope.hosts.some((pattern) => matchesHost(pattern, effect.host as string));
  const files = [...step.reads, ...step.writes];
  if (files.length === 0) return scope.tools.some((pattern) => fnmatch(pattern, tool_id));
  return files.every(
    ({ path, listed }) => path !== undefined && !listed && coversPath(scope.paths, shorten(path, context.workspace)),
  );
}

function listsCommand(entries: string[], { effect, part }: CallStep, context: GateContext): boolean {
  if (!part) return false;
  const fromRoot = effect?.kind === 'run' && (!effect.cwd || ['.', './', context.workspace].includes(effect.cwd));
  return (fromRoot && isVerbatim(effect.script, entries)) || isListed(part, entries, context);
}

/** The less obvious ways in which a command differs from an entry with the same words. */
function mismatch({ part }: CallStep, { workspace }: GateContext): string {
  if (part?.kind !== 'command') return '';
  const setting = part.env.find((one) => !isCosmetic(one));
  if (setting) return ` with ${nameOf(setting)} set, which can change what runs`;
  return part.cwd && part.cwd !== workspace ? ` in the folder ${shorten(part.cwd, workspace)}` : '';
}
