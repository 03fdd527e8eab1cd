import { baseName } from '../shell/arg.ts';
import { deny, type GateContext, type Ruling } from './call.ts';
import { isInside, shorten } from './globs.ts';
import { matchesHost } from './hosts.ts';
import { publishes } from './patterns.ts';
import type { Layer, Policy } from './policy.ts';
import type { CallStep, PathAccess } from './steps.ts';

/** Where package managers keep the source of dependencies. */
export const DEPENDENCIES =
  /(^|\/)(node_modules|site-packages|dist-packages|pkg\/mod|\.cargo\/(registry|git)|\.m2\/repository|\.gradle\/caches\/modules-\d+)(\/|$)/;

/** A version manager, or the tool itself, may choose what runs from a file that the model has just written. */
const TOOLCHAINS = /^(go|gofmt|shfmt|node|npm|npx|deno|bun|(python|pip)[\d.]*|ruby|gem|php|javac?|cargo|cmake|ninja)$/;

export const isRehearsing = ({ mode, rehearsal }: GateContext): boolean => mode === 'act' && rehearsal !== undefined;

const runsCode = (context: GateContext): boolean => isRehearsing(context) && context.sandboxed;

/** The setting by which a layer forbids rehearsal. One that narrows plan mode's shell must opt in. */
function forbiddingKey({ plan_mode: { rehearse, shell_allowlist, operators } }: Layer): string | undefined {
  if (rehearse !== undefined) return rehearse ? undefined : 'rehearse';
  if (shell_allowlist) return 'shell_allowlist';
  return operators === 'reject' ? 'operators' : undefined;
}

/** Why a task may not rehearse under this policy, and what to do about it. Undefined if it may. */
export function whyNoRehearsal(policy: Policy): string | undefined {
  for (const layer of policy) {
    const key = forbiddingKey(layer);
    if (!key) continue;
    const [cause, fix] =
      key === 'rehearse'
        ? ['sets plan_mode.rehearse to false', 'use a policy that allows it']
        : [`limits what runs before approval with plan_mode.${key}`, 'set plan_mode.rehearse to true in that policy'];
    const source = layer.source(['plan_mode', key]);
    return `The task cannot rehearse: the policy (${source}) ${cause}. Remove \`rehearse\` and \`agent\` from the task, or ${fix}.`;
  }
  return undefined;
}

/** Nothing is approved yet, so whatever would outlive the scratch tree is refused, even where the policy allows it. */
export function checkRehearsal({ effect, part, label, changes }: CallStep, context: GateContext): Ruling | undefined {
  if (!isRehearsing(context) || effect?.kind === 'write') return undefined;
  const refuse = (why: string): Ruling => deny('rehearsal', `${label} ${why}`);
  const isToolchain = TOOLCHAINS.test(baseName(part?.words[0]?.text ?? ''));
  const runs = changes ?? (isToolchain ? "can run what the project's files choose" : undefined);
  if (effect?.kind === 'run' && !context.sandboxed && (runs || effect.background)) {
    const instead = 'Edit with the file tools and read. The checks run once the plan is approved.';
    return refuse(`${runs ?? 'runs in the background'}, and with no sandbox nothing runs before approval. ${instead}`);
  }
  if (!changes || (effect?.kind === 'run' && !(part && publishes(part)))) return undefined;
  if (effect?.kind === 'remember') return refuse('would outlive this rehearsal. Put it in the findings instead.');
  const list = effect?.kind === 'mcp' ? '`tools`' : '`commands`';
  return refuse(`would outlive this rehearsal. If the task needs it, list it in the ${list} of submit_plan.`);
}

/** Where a layer asks only by default, the scratch tree stands in for approval. An explicit `ask` holds. */
export function admitRehearsed(ruling: Ruling, { effect, label }: CallStep, context: GateContext): Ruling {
  if (!isRehearsing(context) || ruling.decision !== 'ask' || !ruling.rule.startsWith('default')) return ruling;
  const host = effect?.kind === 'reach' ? effect.host : undefined;
  const contained =
    ['read', 'write', 'run'].includes(effect?.kind ?? '') ||
    (host !== undefined && context.rehearsal?.hosts.some((pattern) => matchesHost(pattern, host)));
  return contained ? { decision: 'allow', rule: 'rehearsal', reason: `${label} is part of the rehearsal.` } : ruling;
}

/** What a sandboxed rehearsal may use beyond `paths.allow`. Secrets and protected paths still hold. */
export function isRehearsalPath({ path }: PathAccess, { effect, writes }: CallStep, context: GateContext): boolean {
  if (!runsCode(context) || path === undefined) return false;
  // A command has the sandbox's own /tmp. A file tool would get the machine's.
  if (effect?.kind === 'run' && isInside('/tmp', path) && !isInside(context.workspace, path)) return true;
  return !writes.some((write) => write.path === path) && DEPENDENCIES.test(shorten(path, context.workspace));
}

/** Any program may run there and the sandbox masks secrets, so a path that is read need not be known in advance. */
export const mayReadUnknown = (context: GateContext): boolean =>
  runsCode(context) && context.policy.every(({ paths }) => paths.allow.includes('.'));
