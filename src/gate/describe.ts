import type { GateContext } from './call.ts';
import type { Policy } from './policy.ts';
import { beyondPlan, unlisted } from './unlisted.ts';

/** What the model may do, so that it need not find out by being refused. */
export function describeAllowed({ mode, policy, granted, approved, sandboxed, rehearsal }: GateContext): string {
  const all = (pick: (layer: Policy[number]) => string[]): string[] => [...new Set(policy.flatMap(pick))];
  const line = (lead: string, items: string[]): string[] =>
    items.length > 0 ? [`${lead}: ${items.map((item) => `\`${item}\``).join(', ')}.`] : [];
  const lists = policy.flatMap(({ plan_mode }) => (plan_mode.shell_allowlist ? [plan_mode.shell_allowlist] : []));
  const reads =
    'Read-only shell commands (ls, cat, grep, rg, find, sed -n, git log, git diff and the like) run freely, in pipes and chains too.';
  const planning = lists.some((list) => list.length === 0)
    ? ['There is no shell while planning.']
    : [
        ...(lists.length > 0 ? lists.flatMap((list) => line('The shell runs only read-only uses of', list)) : [reads]),
        ...(policy.some(({ plan_mode }) => plan_mode.operators === 'reject')
          ? ['Run one plain command at a time, with none of | & ; < > $ or a backtick.']
          : []),
        ...line('These probes may be run too, on a throw-away copy', granted),
      ];
  const free = [
    ...beyondPlan(unlisted(policy, { tools: ['git'], mcp_servers: {} })),
    ...(approved?.trust ?? []).map((category) => `the ${category} category`),
  ];
  const acting = [
    reads,
    "Other commands must match the plan's word for word, from the workspace's root unless the entry has a `cd`. A final `*` allows further arguments.",
    ...line("The task's checks may be run too", granted),
    ...(free.length > 0 ? [`These need no entry in the plan: ${free.join('; ')}.`] : []),
    ...(sandboxed ? ['The shell cannot write to .git.'] : []),
  ];
  const rehearsing = sandboxed
    ? [
        "You may edit files, run any command and read your dependencies' source. Nothing may be pushed or published.",
        ...(rehearsal?.hosts.length ? line('Commands reach only', rehearsal.hosts) : ['Commands have no network.']),
      ]
    : ['You may edit files with the file tools. There is no sandbox, so only read-only commands run.'];
  const denied = all(({ rules, command_blacklist }) => [
    ...rules.flatMap(({ decision, command }) => (decision === 'deny' && command ? command : [])),
    ...command_blacklist,
  ]);
  return [
    ...(mode === 'plan' ? planning : rehearsal ? rehearsing : acting),
    ...line(
      'Paths must be spelled out and lie inside',
      all(({ paths }) => paths.allow),
    ),
    ...line(
      'Never readable',
      all(({ paths }) => paths.secret),
    ),
    ...line('Never writable', ['.git', ...all(({ paths }) => paths.protected)]),
    ...line('Always refused', denied),
  ].join('\n');
}
