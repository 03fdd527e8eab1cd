import { fnmatch } from '../core/fnmatch.ts';
import type { Part } from '../shell/part.ts';
import { isOpen, isVerbatim, listedAs, NOWHERE, partsOfEntry } from './entries.ts';
import { coversPath, fileOfEntry, planGlob } from './globs.ts';
import { missingGuards } from './guards.ts';
import { matchesHost } from './hosts.ts';
import { askLayer } from './layer.ts';
import type { Policy, Scope } from './policy.ts';

/** Whether all that `inner` allows, `outer` allows too. Where that cannot be shown, the answer is no. */
export function withinScope(inner: Scope, outer: Scope, policy: Policy = []): boolean {
  return (
    inner.commands.every((entry) => isVerbatim(entry, outer.commands) || entryWithin(entry, outer.commands, policy)) &&
    inner.paths.every((entry) => outer.paths.some((wider) => pathWithin(entry, wider))) &&
    inner.hosts.every((host) =>
      outer.hosts.some((wider) => wider === host || (!/:\d+$/.test(wider) && patternWithin(host, wider, matchesHost))),
    ) &&
    inner.tools.every((tool) => outer.tools.some((wider) => wider === tool || patternWithin(tool, wider, fnmatch)))
  );
}

function entryWithin(entry: string, entries: string[], policy: Policy): boolean {
  // A read needs no entry, unless a rule asks about it.
  const isAsked = (part: Part): boolean => {
    const step = { label: '', part, categories: [], reads: [], writes: [] };
    return policy.some((layer) => askLayer(layer, 'shell_exec', step).decision === 'ask');
  };
  const parts = partsOfEntry(entry, NOWHERE);
  const needed = parts.filter((part) => part.kind !== 'redirect' && (part.changes || isOpen(part) || isAsked(part)));
  return (
    parts.length > 0 &&
    needed.every((part) =>
      listedAs(part, entries, NOWHERE).some(
        (listed) => (isOpen(listed) || !isOpen(part)) && missingGuards(listed, part).length === 0,
      ),
    )
  );
}

function pathWithin(entry: string, wider: string): boolean {
  const file = fileOfEntry(entry);
  return file === undefined ? globWithin(planGlob(entry), planGlob(wider)) : coversPath([wider], file);
}

function globWithin(glob: string, wider: string): boolean {
  if (glob === wider) return true;
  const [, folder, ending] = /^([^*?[{]*\/|)\*\*(?:\/\*([^*?[{/]*))?$/.exec(wider) ?? [];
  return folder !== undefined && glob.startsWith(folder) && (!ending || (glob.endsWith(ending) && !/[[{]/.test(glob)));
}

/** A `*` in the narrower pattern can be matched only by a `*` in the wider one. */
function patternWithin(narrow: string, wider: string, matches: (pattern: string, text: string) => boolean): boolean {
  return !/[?[]/.test(narrow + wider) && matches(wider, narrow.replace(/:\d+$/, ''));
}
