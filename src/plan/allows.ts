import { fnmatch } from '../core/fnmatch.ts';
import { NOWHERE, partsOfEntry } from '../gate/entries.ts';
import { publishes } from '../gate/patterns.ts';
import type { Policy } from '../gate/policy.ts';
import { beyondPlan, type TaskTools, type Unlisted, unlisted } from '../gate/unlisted.ts';
import { baseName, literal, spell } from '../shell/arg.ts';
import { splitGit } from '../shell/programs/git.ts';
import type { Plan, Scope } from './plan.ts';

type Terms = Scope & Pick<Plan, 'sandbox'>;

const COMMITS = ['commit', 'merge', 'pull', 'cherry-pick', 'revert', 'rebase', 'am'];

const listed = (names: string[]): string => names.map((name) => `\`${name}\``).join(', ');

/** What an act may do beyond the plan's own lists, in sentences for the reviewer, from the rules that the gate applies. */
export function allowsOf(
  plan: Terms,
  policy: Policy,
  task: TaskTools & { hosts: string[]; rehearse?: boolean },
): string[] {
  const checks =
    task.hosts.length > 0 && plan.sandbox !== 'none' ? [`The checks may reach ${listed(task.hosts)}.`] : [];
  const runsModel = !task.rehearse || plan.commands.length + plan.tools.length + plan.hosts.length > 0;
  if (!runsModel) return checks;

  const free = unlisted(policy, task);
  const beyond = beyondPlan(free);
  return [
    ...(beyond.length > 0 ? [`The policy also allows, with no entry here: ${beyond.join('; ')}.`] : []),
    ...describeNetwork(plan, free, task),
    ...checks,
    describeGit(plan, free, task),
  ];
}

function describeNetwork(
  { hosts, sandbox }: Terms,
  { fetch, search }: Unlisted,
  task: TaskTools & Pick<Scope, 'hosts'>,
): string[] {
  const servers = Object.keys(task.mcp_servers);
  const ways = [
    fetch.length > 0 && (fetch.includes('*') ? 'fetch any web page' : `fetch web pages from ${listed(fetch)}`),
    search && 'search the web',
    servers.length > 0 && `call the read-only tools of ${listed(servers)}`,
  ].filter(Boolean);
  if (ways.length > 0) return [`The model may ${ways.join(', and ')}.`];
  if (hosts.length > 0 || sandbox === 'none' || task.tools.includes('web')) return [];
  return [`The model has no network${task.hosts.length > 0 ? ', except when it runs a check' : ''}.`];
}

function describeGit({ commands, hosts, sandbox }: Terms, free: Unlisted, { tools }: TaskTools): string {
  const planned = commands.flatMap((entry) => partsOfEntry(entry, NOWHERE).map(({ words }) => spell(words)));
  const mayRun = (subcommands: string[], inShell: boolean): boolean =>
    [
      ...(inShell || tools.includes('git') ? planned : []),
      ...(inShell ? [...free.shell, ...free.background] : []),
      ...free.git,
    ].some((pattern) => coversGit(pattern, subcommands));
  // In the sandbox a shell's commit does not last, and its push needs a host.
  const commits = mayRun(COMMITS, sandbox === 'none');
  const pushes = mayRun(['push'], sandbox === 'none' || hosts.length > 0);
  if (pushes) return `The model may ${commits ? 'commit and push' : 'push'} by itself, before the checks have run.`;
  return commits ? 'The model may commit, but not push.' : 'The model may not commit or push.';
}

/** Whether the plan's own commands may push commits or publish a package. */
export const mayPublish = ({ commands }: Scope): boolean =>
  commands
    .flatMap((entry) => partsOfEntry(entry, NOWHERE))
    .some((part) => publishes(part) || coversGit(spell(part.words), ['push']));

/** Whether a pattern for commands could match git with one of these subcommands. */
function coversGit(pattern: string, subcommands: string[]): boolean {
  const [program = '', ...args] = pattern.trim().split(/\s+/);
  if (program.includes('*')) return fnmatch(program.replace(/\*.*/, '*'), 'git');
  const subcommand = splitGit(args.map(literal)).operands[0]?.text.replace(/\*.*/, '*') ?? '*';
  return fnmatch(baseName(program), 'git') && subcommands.some((name) => fnmatch(subcommand, name));
}
