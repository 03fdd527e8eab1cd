import { isListed, NOWHERE, partsOfEntry } from '../gate/entries.ts';
import { isInside } from '../gate/globs.ts';
import { installs } from '../gate/patterns.ts';
import { baseName, spell } from '../shell/arg.ts';
import type { Part } from '../shell/part.ts';
import { splitGit } from '../shell/programs/git.ts';
import type { Scope } from './plan.ts';

const WRITES_GIT =
  /^(add|am|branch|checkout|cherry-pick|commit|fetch|merge|mv|pull|rebase|reset|restore|revert|rm|stash|switch|tag)$/;
const CHANGES_SYSTEM = /^(sudo|doas|su|(apt|apt-get|dnf|yum|apk)( -\S+)* (install|add|update|upgrade|remove))( |$)/;

const INSTEAD: Record<string, string> = { mv: 'Use move_file', rm: 'Use delete_file' };

function obstacle({ words: [program, ...args], changes, cwd }: Part, tools: readonly string[]): string | undefined {
  const name = baseName(program?.text ?? '');
  if (CHANGES_SYSTEM.test(`${name} ${spell(args)}`)) return 'The system is read-only in the sandbox. Plan without it.';
  if (name !== 'git' || !changes || tools.includes('git') || !isInside(NOWHERE.workspace, cwd ?? '')) return undefined;
  const { operands, has } = splitGit(args);
  const subcommand = operands[0]?.text ?? '';
  if (has('-C') || !WRITES_GIT.test(subcommand)) return undefined;
  const instead = INSTEAD[subcommand] ?? 'Only change the files';
  return `The sandbox lets no command write to .git. ${instead}: the runner makes the patch and the commit.`;
}

/** Why some of a plan's commands are sure to fail in the sandbox. `tools` are the task's groups. */
const unworkableCommands = ({ commands }: Scope, tools: readonly string[]): string[] =>
  commands.flatMap((entry) => {
    const problem = partsOfEntry(entry, NOWHERE).flatMap((part) => obstacle(part, tools) ?? [])[0];
    return problem ? `commands: ${JSON.stringify(entry)}: ${problem}` : [];
  });

/** The commands that fetch packages and would find no network. One of the task's checks gets the checks' own. */
function installsWithoutHosts({ commands, hosts }: Scope, checks: string[]): string[] {
  const lacksNetwork = (part: Part): boolean =>
    installs(part) && !/ --(offline|no-index)\b/.test(spell(part.words)) && !isListed(part, checks, NOWHERE);
  return hosts.length > 0 ? [] : commands.filter((entry) => partsOfEntry(entry, NOWHERE).some(lacksNetwork));
}

export function installRisk(scope: Scope, checks: string[]): string[] {
  const installing = installsWithoutHosts(scope, checks);
  return installing.length > 0 ? [`It has no hosts, so an install may fail: ${installing.join(', ')}`] : [];
}

/** For `submit_plan`. An install may need no network, so the model is told once, and may then insist. */
export function createFeasibilityCheck(task: {
  tools: readonly string[];
  verify: string[];
  hosts: string[];
}): (scope: Scope) => string[] {
  const warned = new Set<string>();
  const which = task.hosts.length > 0 ? `the task's checks use ${task.hosts.join(', ')}` : 'such as registry.npmjs.org';
  return (scope) => {
    const installing = installsWithoutHosts(scope, task.verify).filter((entry) => !warned.has(entry));
    for (const entry of installing) warned.add(entry);
    const advice = `Add the registry to \`hosts\` (${which}), or submit it again if it needs no network.`;
    return [
      ...unworkableCommands(scope, task.tools),
      ...installing.map(
        (entry) => `commands: ${JSON.stringify(entry)}: It installs packages, and the plan has no hosts. ${advice}`,
      ),
    ];
  };
}
