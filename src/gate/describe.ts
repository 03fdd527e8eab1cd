import type { GateContext } from './call.ts';
import { askLayer } from './layer.ts';
import type { Category, Policy, Rule } from './policy.ts';
import type { CallStep } from './steps.ts';

const KINDS: { what: string; tool_id: string; category?: Category; flagged?: string[] }[] = [
  { what: 'any shell command', tool_id: 'shell_exec', category: 'bash' },
  { what: 'writes to any file that is not protected', tool_id: 'write_file', category: 'write' },
  { what: 'edits to any file that is not protected', tool_id: 'edit_file', category: 'write' },
  { what: 'git writes, risky ones included', tool_id: 'git_safe', category: 'git', flagged: ['risky'] },
  { what: 'any MCP tool', tool_id: 'mcp__' },
];

/** What an act may do with no entry in its plan, for the reviewer. */
export function beyondPlan(policy: Policy): string[] {
  const allows = (tool_id: string, step: CallStep): boolean =>
    policy.every((layer) => askLayer(layer, tool_id, step).decision === 'allow');
  const kinds = KINDS.filter(({ tool_id, category, flagged }) => allows(tool_id, sample('\u0001', category, flagged)));
  const rules = policy
    .flatMap((layer) => layer.rules)
    .filter(
      (rule) =>
        rule.decision === 'allow' && rule.operation !== 'get' && (rule.command || /^(mcp__.|git_)/.test(rule.tool_id)),
    )
    .filter((rule) => policy.every((layer) => layer.rules.includes(rule) || mayAllow(rule, layer)));
  return [
    ...new Set([
      ...kinds.map(({ what }) => what),
      ...rules.map(({ command, tool_id }) => (command ? `the command ${command}` : `the tool ${tool_id}`)),
    ]),
  ];
}

/** Whether another layer may allow the same call as the rule, by a rule of its own or by its defaults. */
function mayAllow(rule: Rule, layer: Policy[number]): boolean {
  const tool_id = rule.command ? 'shell_exec' : rule.tool_id;
  const byDefault =
    askLayer(layer, tool_id, sample(rule.command ?? '', rule.command ? 'bash' : undefined)).decision === 'allow';
  return byDefault || layer.rules.some(({ decision, operation }) => decision === 'allow' && operation !== 'get');
}

function sample(text: string, category?: Category, flagged?: string[]): CallStep {
  const part = { kind: 'command' as const, words: [{ text }], env: [], upstream: [], flagged };
  return { label: text, changes: 'writes', categories: category ? [category] : [], part, reads: [], writes: [] };
}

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
  const acting = [
    reads,
    "Other commands must match the plan's word for word, from the workspace's root unless the entry has a `cd`. A final `*` allows further arguments.",
    ...line("The task's checks may be run too", granted),
    ...line('These need no entry in the plan', [
      ...beyondPlan(policy),
      ...(approved?.trust ?? []).map((category) => `the ${category} category`),
    ]),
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
