import { fnmatch } from '../core/fnmatch.ts';
import { clip, someOf } from '../core/wording.ts';
import type { Guard, Part } from '../shell/part.ts';
import { isCosmetic } from '../shell/variables.ts';
import type { GateContext, Ruling } from './call.ts';
import { isListed, isVerbatim, listedAs } from './entries.ts';
import { coversPath, shorten } from './globs.ts';
import { unmetGuards } from './guards.ts';
import { matchesHost } from './hosts.ts';
import { nearestEntry } from './nearest.ts';
import { publishes } from './patterns.ts';
import type { Scope } from './policy.ts';
import type { CallStep } from './steps.ts';

const KEEP_TO_PLAN = 'Do not retry it in another form: keep to the plan, or use request_approval.';

/** Turns an `ask` into `allow` where the task, the approved plan or the approver's trust covers the step. */
export function answer(asked: Ruling, tool_id: string, step: CallStep, context: GateContext): Ruling {
  const { approved, mode, policy, granted } = context;
  const allow = (rule: string, why: string): Ruling => ({ decision: 'allow', rule, reason: `${step.label} ${why}.` });
  const refuse = (why: string): Ruling => ({ ...asked, reason: `${asked.reason} ${why}` });
  if (isGranted(step, context))
    return mode === 'plan'
      ? allow('probes', "is one of the task's probes, or on plan mode's list")
      : allow('verify', "is one of the task's checks");
  if (mode === 'plan') return refuse('Nothing is approved while planning, so use another tool.');
  if (context.rehearsal) return refuse('Nothing is approved yet: do without it, or list it in submit_plan.');
  if (!approved) return refuse('It runs only if an approved plan covers it.');
  if (covers(approved, tool_id, step, context)) return allow('plan', 'is in the approved plan');
  const trusted = step.categories.map(
    (category) =>
      approved.trust.includes(category) && policy.every(({ approvals }) => approvals.trust.includes(category)),
  );
  if (trusted.length > 0 && trusted.every(Boolean)) return allow('trust', 'is of a kind that the approver trusted');

  const [unmet] = unmetByEntry(approved.commands, step, context);
  if (unmet) return refuse(describeUnmet(unmet));
  const nearest = nearestEntry(step.part, [...approved.commands, ...granted], context);
  const entries = nearest ? [] : entriesFor(approved, step).map((entry) => `\`${entry}\``);
  const listed = entries.length > 0 ? `, and lists ${someOf(entries)}` : '';
  return refuse(`The approved plan does not cover it${listed}.${nearest} ${KEEP_TO_PLAN}`);
}

function describeUnmet(guards: Guard[]): string {
  const each = guards.map(({ text, succeeded }) => `\`${clip(text, 120)}\` has ${succeeded ? 'succeeded' : 'failed'}`);
  return `The plan allows it only once ${someOf(each)}, with no edit since. Run that first, by itself, or the whole entry as written.`;
}

/** With no person behind the approval, a change or an answered `ask` must also lie inside each envelope. */
export function withinCeiling(ruling: Ruling, tool_id: string, step: CallStep, context: GateContext): Ruling {
  const { ceiling = [] } = context.approved ?? {};
  if (ruling.decision !== 'allow' || isGranted(step, context)) return ruling;
  const unmeasured = step.part && publishes(step.part) && ceiling.some(({ diff_lines }) => diff_lines !== undefined);
  if (!unmeasured && ceiling.every((envelope) => covers(envelope, tool_id, step, context))) return ruling;
  const reason = `${step.label} is outside the standing approval, so it needs a person. ${KEEP_TO_PLAN}`;
  return { decision: 'ask', rule: 'approvals.standing', reason };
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
  if (effect?.kind !== 'run' || !part) return false;
  const admitted =
    context.mode === 'plan' &&
    part.unknown &&
    part.env.every(isCosmetic) &&
    context.policy.every(({ plan_mode }) => onAllowlist(plan_mode.shell_allowlist ?? [], part));
  return admitted || isWholeEntry(context.granted, step, context) || isListed(part, context.granted, context);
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
  if (part && part.kind !== 'redirect') {
    const { commands } = scope;
    return (
      isWholeEntry(commands, step, context) || unmetByEntry(commands, step, context).some((unmet) => unmet.length === 0)
    );
  }
  if (effect?.kind === 'reach' && effect.host)
    return scope.hosts.some((pattern) => matchesHost(pattern, effect.host as string));
  const files = [...step.reads, ...step.writes];
  if (files.length === 0) return scope.tools.some((pattern) => fnmatch(pattern, tool_id));
  return files.every(
    ({ path, listed }) => path !== undefined && !listed && coversPath(scope.paths, shorten(path, context.workspace)),
  );
}

/** For each place where the entries list the step's command, the guards that stand in its way. */
const unmetByEntry = (entries: string[], { part, script = [] }: CallStep, context: GateContext): Guard[][] =>
  part
    ? listedAs(part, entries, context).map((listed) => unmetGuards(listed, part, script, context.approved?.met))
    : [];

const isWholeEntry = (entries: string[], { effect }: CallStep, { workspace }: GateContext): boolean =>
  effect?.kind === 'run' &&
  (!effect.cwd || ['.', './', workspace].includes(effect.cwd)) &&
  isVerbatim(effect.script, entries);
