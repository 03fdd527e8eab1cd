import { analyse } from '../shell/analyse.ts';
import type { Arg } from '../shell/arg.ts';
import type { Folders } from '../shell/context.ts';
import type { Part } from '../shell/part.ts';
import { isCosmetic, nameOf } from '../shell/variables.ts';
import type { Roots } from './globs.ts';

/** Entries are parsed against an empty disk, so that their meaning does not depend on the files. */
const NO_FILES: Folders = { realpath: (path) => path, isFolder: () => true, list: () => [] };

/** For comparing entries with each other, where there is no workspace. */
export const NOWHERE: Roots = { workspace: '/workspace', home: '/home/user' };

const parsed = new Map<string, Part[]>();

/** The parts of a plan's command entry, which starts in the workspace. None if it cannot be read. */
export function partsOfEntry(entry: string, { workspace, home }: Roots): Part[] {
  const key = [workspace, home, entry].join('\0');
  let parts = parsed.get(key);
  if (!parts) {
    const analysis = analyse(entry, { cwd: workspace, home, folders: NO_FILES });
    parts = analysis.problem ? [] : analysis.parts;
    parsed.set(key, parts);
  }
  return parts;
}

/** A final, unquoted `*` allows further arguments. */
export const isOpen = (part: Part): boolean => part.kind === 'command' && part.words.at(-1)?.glob?.text === '*';

/** Where the entries list this command: with the same words, folder and settings. */
export const listedAs = (part: Part, entries: string[], roots: Roots): Part[] =>
  entries.flatMap((entry) => partsOfEntry(entry, roots).filter((listed) => matchesPart(listed, part)));

export const isListed = (part: Part, entries: string[], roots: Roots): boolean =>
  listedAs(part, entries, roots).length > 0;

export function matchesPart(listed: Part, part: Part): boolean {
  if (listed.kind !== 'command' || part.kind !== 'command' || part.cwd === undefined || listed.cwd !== part.cwd)
    return false;
  const open = isOpen(listed);
  const words = open ? listed.words.slice(0, -1) : listed.words;
  // `npm test -- *` with no further arguments is `npm test`.
  if (open && words.at(-1)?.text === '--' && part.words.length === words.length - 1) words.pop();
  if (words.length === 0 || (!open && part.words.length !== words.length)) return false;
  // An interpreter runs its input, so that is part of what was approved.
  const sameInput = open || listed.input === part.input || Boolean(part.writes?.length);
  return (
    words.every((word, index) => same(word, part.words[index])) &&
    sameInput &&
    (!listed.confined || part.confined === true) &&
    sameSettings(listed.env, part.env) &&
    (part.flagged ?? []).every((warning) => listed.flagged?.includes(warning))
  );
}

const same = (a: Arg, b: Arg | undefined): boolean => !a.unknown && !b?.unknown && a.text === b?.text;

function sameSettings(listed: Arg[], given: Arg[]): boolean {
  const added = given.filter((setting) => !listed.some((other) => same(other, setting)));
  return (
    listed.every((setting) => given.some((other) => same(setting, other))) &&
    added.every((setting) => isCosmetic(setting) && !listed.map(nameOf).includes(nameOf(setting)))
  );
}

/** A script with unknown values in it is covered only by an entry with exactly its text. */
export const isVerbatim = (script: string, entries: string[]): boolean =>
  entries.some((entry) => entry.trim() === script.trim());
