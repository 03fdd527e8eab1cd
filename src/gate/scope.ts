import { posix } from 'node:path';
import { spell } from '../shell/arg.ts';
import { expandBraces } from '../shell/braces.ts';
import type { Part } from '../shell/part.ts';
import type { Effect, GateContext } from './call.ts';
import { decide } from './decide.ts';
import { isListed, isOpen, isVerbatim, matchesPart, NOWHERE, partsOfEntry } from './entries.ts';
import { unescapeGlob, whyTooComplex } from './glob-matcher.ts';
import { coversPath, fileOfEntry, planGlob, shorten } from './globs.ts';
import { entryAllowed } from './hosts.ts';
import type { Scope } from './policy.ts';
import { isSecret } from './secrets.ts';

export { coversPath };

/** Why an act could never do these things, even with the plan approved. */
export function checkScope(scope: Scope, context: GateContext): string[] {
  const stems = scope.commands.map((entry) => entry.replace(/(^|\s)\*\s*$/, ''));
  const { approved: before } = context;
  const approved = {
    ...scope,
    commands: stems,
    paths: [...scope.paths, ...(before?.paths ?? [])],
    trust: before?.trust ?? [],
  };
  const acting: GateContext = { ...context, mode: 'act', approved, granted: [] };
  const refusal = (tool_id: string, effect: Effect): string | undefined => {
    const { decision, reason } = decide({ tool_id, effects: [effect] }, acting);
    if (decision === 'ask') return 'It redirects to a file that is not in `paths`. Add the file there.';
    return decision === 'deny' ? reason : undefined;
  };

  const ofCommand = (entry: string, index: number): string | undefined => {
    const script = stems[index] as string;
    const anything =
      script.trim() === '' || partsOfEntry(entry, context).some((part) => isOpen(part) && part.words.length === 1);
    return anything ? 'It names no program. Name the command to run.' : refusal('shell_exec', { kind: 'run', script });
  };
  const ofAlias = (file: string): string | undefined => {
    const { disk, workspace } = context;
    const full = `${workspace}/${file}`;
    const found = disk.exists(full)
      ? disk.realpath(full)
      : posix.join(disk.realpath(posix.dirname(full)), posix.basename(full));
    const real = shorten(found, workspace);
    const isCovered = real === file || real.startsWith('/') || coversPath(approved.paths, real);
    return isCovered ? undefined : `It leads to ${real}, which is what an edit would change. List that too.`;
  };
  const ofWrite = (path: string): string | undefined => {
    const refusals = ['write_file', 'edit_file'].map((tool_id) =>
      decide({ tool_id, effects: [{ kind: 'write', path: path.replace(/^~/, './~') }] }, acting),
    );
    return refusals.every(({ decision }) => decision === 'deny') ? refusals[0]?.reason : ofAlias(path);
  };
  const ofFile = (file: string): string | undefined => {
    const { disk, workspace } = context;
    const full = `${workspace}/${file}`;
    if (disk.isFolder(full)) return `It is a folder. Name its files, or write ${file}/**.`;
    if (!disk.exists(full)) return ofWrite(file);
    // A file must be read before it is edited, and only a command outside the sandbox can get at a secret.
    const unreachable = isSecret(disk.realpath(full), context) && (context.sandboxed || scope.commands.length === 0);
    return unreachable
      ? 'It is a secret, which cannot be read or edited. Leave it for a person to change.'
      : ofWrite(file);
  };
  const ofPath = (entry: string): string | undefined => {
    if (/^[/~!]|^$|(^|\/)\.\.(\/|$)/.test(entry))
      return 'Give a path or a glob relative to the workspace, without `..` or `!`.';
    const file = fileOfEntry(entry);
    if (file !== undefined) return ofFile(file);
    const glob = planGlob(entry);
    const ofChoice = (choice: string): string | undefined => ofWrite(unescapeGlob(choice).replace(/[*?]+/g, 'x'));
    return whyTooComplex(glob) ?? (expandBraces(glob) ?? [glob]).map(ofChoice).find(Boolean);
  };
  const ofHost = (entry: string): string | undefined => {
    if (!/^([\w*.-]+|\[[\da-f:.]+\])(:\d+)?$/i.test(entry))
      return 'Give a host name alone, such as registry.npmjs.org.';
    return entryAllowed(context.policy, entry)
      ? undefined
      : "It is outside the policy's network.allow. Plan without it.";
  };
  const ofTool = (entry: string): string | undefined => refusal(entry, { kind: 'mcp', readOnly: false });

  const checks = { commands: ofCommand, paths: ofPath, hosts: ofHost, tools: ofTool };
  return Object.entries(checks).flatMap(([key, check]) =>
    scope[key as keyof Scope].flatMap((entry, index) => {
      const problem = check(entry, index);
      return problem ? `${key}: ${JSON.stringify(entry)}: ${problem}` : [];
    }),
  );
}

/** Whether the entries list every part of a script that is not a read. */
export function coversCommand(entries: string[], script: string): boolean {
  if (isVerbatim(script, entries)) return true;
  const parts = partsOfEntry(script, NOWHERE).filter(({ kind }) => kind !== 'redirect');
  const listed = (part: (typeof parts)[number]): boolean => isListed(part, entries, NOWHERE);
  return parts.some(listed) && parts.every((part) => !part.changes || listed(part));
}

/**
 * The commands of an entry that a script has, and those that it lacks. Helpers such as `cd` count only where the entry
 * has nothing else.
 */
export function entryUse(entry: string, script: string): { used: string[]; unused: string[] } {
  const all = partsOfEntry(entry, NOWHERE).filter(({ kind }) => kind === 'command');
  const main = all.some((part) => part.changes) ? all.filter((part) => part.changes) : all;
  const isUsed = (listed: Part): boolean =>
    isVerbatim(script, [entry]) || partsOfEntry(script, NOWHERE).some((part) => matchesPart(listed, part));
  const those = (used: boolean): string[] =>
    main.filter((listed) => isUsed(listed) === used).map(({ words }) => spell(words));
  return { used: those(true), unused: those(false) };
}
