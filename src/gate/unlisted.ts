import { fnmatch } from '../core/fnmatch.ts';
import { couldMatchMcp, matchesTool } from './aliases.ts';
import { askLayer } from './layer.ts';
import type { Category, Layer, Policy, Rule } from './policy.ts';
import type { CallStep } from './steps.ts';

/** The part of a task that says which tools an act has. */
export interface TaskTools {
  tools: readonly string[];
  mcp_servers: Record<string, unknown>;
  web_search?: object;
}

/** What the policy lets an act do with no entry in its plan. Each list holds patterns, and `*` is anything. */
export interface Unlisted {
  writes: boolean;
  shell: string[];
  background: string[];
  git: string[];
  /** Such as a force push or a hard reset. */
  riskyGit: boolean;
  mcp: string[];
  memory: boolean;
  fetch: string[];
  search: boolean;
}

/** A name that no rule spells out, so only a rule for everything applies to it. */
const UNNAMED = '\u0001'.repeat(16);
const WRITERS = ['write_file', 'edit_file', 'apply_patch', 'move_file', 'delete_file', 'shell_exec'];
const READ: CallStep = { label: '', categories: [], reads: [], writes: [] };

const change = (...categories: Category[]): CallStep => ({ ...READ, changes: 'writes', categories });

const command = (category: Category): CallStep => ({
  ...change(category),
  part: { kind: 'command', words: [{ text: UNNAMED }], env: [], upstream: [] },
});

const allows = (layer: Layer, tool_id: string, step: CallStep): boolean =>
  askLayer(layer, tool_id, step).decision === 'allow';

const allowingRules = ({ rules, approval_mode }: Layer): Rule[] =>
  rules.filter(
    ({ decision, operation }) =>
      (decision === 'ask' ? approval_mode : decision) === 'allow' && fnmatch(operation, 'set'),
  );

/** What all layers allow lies within each one's list, so the shortest that names something will do. */
const narrowest = (lists: string[][]): string[] =>
  lists.filter((list) => !list.includes('*')).sort((a, b) => a.length - b.length)[0] ?? ['*'];

function commandsOf(layer: Layer, tool_id: string, category: Category): string[] {
  if (allows(layer, tool_id, command(category))) return ['*'];
  return allowingRules(layer).flatMap((rule) => {
    if (rule.command === undefined) return [];
    // A rule that asks is read broadly: in every tool that runs commands, and with further arguments.
    const asks = rule.decision === 'ask';
    if (!matchesTool(rule.tool_id, tool_id) && !(asks && matchesTool(rule.tool_id, 'shell_exec'))) return [];
    return asks && !rule.command.endsWith('*') ? `${rule.command}*` : rule.command;
  });
}

function mcpToolsOf(layer: Layer, server: string): string[] {
  if (allows(layer, `mcp__${server}__${UNNAMED}`, change())) return ['*'];
  return allowingRules(layer).flatMap((rule) => (!rule.command && couldMatchMcp(rule.tool_id) ? rule.tool_id : []));
}

/** Asks the layers as the gate does. It may name too much, where one rule takes back part of another, but never too little. */
export function unlisted(policy: Policy, { tools, mcp_servers, web_search }: TaskTools): Unlisted {
  const allowed = (tool_id: string, step: CallStep): boolean => policy.every((layer) => allows(layer, tool_id, step));
  const commands = (tool_id: string, category: Category): string[] =>
    narrowest(policy.map((layer) => commandsOf(layer, tool_id, category)));
  const commits = commands('git_commit_safe', 'git').length > 0 ? ['git commit -m *'] : [];
  const git = tools.includes('git') ? [...commands('git_safe', 'git'), ...commits] : [];
  const mcp = Object.keys(mcp_servers).flatMap((server) =>
    narrowest(policy.map((layer) => mcpToolsOf(layer, server))).map((tool) =>
      tool === '*' ? `mcp__${server}__*` : tool,
    ),
  );
  const web = tools.includes('web');
  return {
    writes: WRITERS.some((tool_id) => allowed(tool_id, change('write'))),
    shell: commands('shell_exec', 'bash'),
    background: tools.includes('background') ? commands('start_background_task', 'bash') : [],
    git: git.includes('*') ? ['*'] : [...new Set(git)],
    riskyGit: policy.every(({ confirm, approval_mode }) => !confirm.git || approval_mode === 'allow'),
    mcp: [...new Set(mcp)],
    memory: tools.includes('memory') && allowed('memory_store', change('memory')),
    fetch: web && allowed('web_fetch', READ) ? narrowest(policy.map(({ network }) => network.allow)) : [],
    search: web && web_search !== undefined && allowed('web_search', READ),
  };
}

/** The changes among them, as phrases. */
export function beyondPlan({ writes, shell, background, git, riskyGit, mcp, memory }: Unlisted): string[] {
  const named = (patterns: string[], all: string, where = ''): string[] =>
    patterns.includes('*') ? [all + where] : patterns.map((pattern) => `the command \`${pattern}\`${where}`);
  const others = (patterns: string[]): string[] => patterns.filter((pattern) => !shell.includes(pattern));
  return [
    ...(writes ? ['writes to any file that is not protected'] : []),
    ...named(shell, 'any shell command'),
    ...named(shell.includes('*') ? [] : others(background), 'any command', ' as a background task'),
    ...named(git.includes('*') ? git : others(git), `any git command${riskyGit ? ', risky ones included' : ''}`),
    ...mcp.map((pattern) => `the tool \`${pattern}\``),
    ...(memory ? ['notes in memory, for later runs'] : []),
  ];
}
