import { fnmatch } from '../core/fnmatch.ts';
import type { Effect, GateContext } from './call.ts';
import { decide } from './decide.ts';
import { isListed, isOpen, isVerbatim, matchesPart, NOWHERE, partsOfEntry } from './entries.ts';
import { coversPath, isGlob, planGlob, shorten } from './globs.ts';
import { entryAllowed, matchesHost } from './hosts.ts';
import type { Scope } from './policy.ts';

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
  const ofPath = (entry: string): string | undefined => {
    if (/^[/~!]|^$|(^|\/)\.\.(\/|$)/.test(entry))
      return 'Give a path or a glob relative to the workspace, without `..` or `!`.';
    const glob = planGlob(entry);
    if (context.disk.isFolder(`${context.workspace}/${glob}`))
      return `It is a folder. Name its files, or write ${glob}/**.`;
    const path = isGlob(glob) ? glob.replace(/\{([^,}]*)[^}]*\}/g, '$1').replace(/[*?]+/g, 'x') : glob;
    const real = shorten(context.disk.realpath(`${context.workspace}/${path}`), context.workspace);
    if (
      !isGlob(glob) &&
      !/^[/~]/.test(real) &&
      !coversPath(approved.paths, real) &&
      context.disk.exists(`${context.workspace}/${path}`)
    )
      return `It is a link to ${real}, which is what an edit would change. List that too.`;
    const refusals = ['write_file', 'edit_file'].map((tool_id) =>
      decide({ tool_id, effects: [{ kind: 'write', path }] }, acting),
    );
    return refusals.every(({ decision }) => decision === 'deny') ? refusals[0]?.reason : undefined;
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

/** Whether all that `inner` allows, `outer` allows too. Where that cannot be shown, the answer is no. */
export function withinScope(inner: Scope, outer: Scope): boolean {
  return (
    inner.commands.every((entry) => isVerbatim(entry, outer.commands) || entryWithin(entry, outer.commands)) &&
    inner.paths.every((entry) => outer.paths.some((wider) => globWithin(planGlob(entry), planGlob(wider)))) &&
    inner.hosts.every((host) =>
      outer.hosts.some((wider) => wider === host || (!/:\d+$/.test(wider) && patternWithin(host, wider, matchesHost))),
    ) &&
    inner.tools.every((tool) => outer.tools.some((wider) => wider === tool || patternWithin(tool, wider, fnmatch)))
  );
}

function entryWithin(entry: string, entries: string[]): boolean {
  const parts = partsOfEntry(entry, NOWHERE);
  const wider = entries.flatMap((other) => partsOfEntry(other, NOWHERE));
  const needed = parts.filter((part) => part.kind !== 'redirect' && (part.changes || isOpen(part)));
  return (
    parts.length > 0 &&
    needed.every((part) => wider.some((listed) => matchesPart(listed, part) && (isOpen(listed) || !isOpen(part))))
  );
}

function globWithin(glob: string, wider: string): boolean {
  if (glob === wider) return true;
  if (/[\\"]/.test(glob)) return false;
  if (!isGlob(glob)) return coversPath([wider], glob);
  const [, folder, ending] = /^([^*?[{]*\/|)\*\*(?:\/\*([^*?[{/]*))?$/.exec(wider) ?? [];
  return folder !== undefined && glob.startsWith(folder) && (!ending || (glob.endsWith(ending) && !/[[{]/.test(glob)));
}

/** A `*` in the narrower pattern can be matched only by a `*` in the wider one. */
function patternWithin(narrow: string, wider: string, matches: (pattern: string, text: string) => boolean): boolean {
  return !/[?[]/.test(narrow + wider) && matches(wider, narrow.replace(/:\d+$/, ''));
}

/** Whether the entries list every part of a script that is not a read. */
export function coversCommand(entries: string[], script: string): boolean {
  if (isVerbatim(script, entries)) return true;
  const parts = partsOfEntry(script, NOWHERE).filter(({ kind }) => kind !== 'redirect');
  const listed = (part: (typeof parts)[number]): boolean => isListed(part, entries, NOWHERE);
  return parts.some(listed) && parts.every((part) => !part.changes || listed(part));
}

/** Whether some command in a script is the entry's. Helpers such as `cd` count only where the entry has nothing else. */
export function usesEntry(entry: string, script: string): boolean {
  const all = partsOfEntry(entry, NOWHERE);
  const main = all.some((part) => part.changes) ? all.filter((part) => part.changes) : all;
  return (
    isVerbatim(script, [entry]) ||
    partsOfEntry(script, NOWHERE).some((part) => main.some((listed) => matchesPart(listed, part)))
  );
}
