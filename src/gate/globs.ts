import { compileGlob, type GlobMatcher, hasWildcard, unescapeGlob } from './glob-matcher.ts';

/** Where relative and `~` paths start. Both are real, absolute paths. */
export interface Roots {
  workspace: string;
  home: string;
}

/** Whether `path` is `folder` or lies below it, by whole segments. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Relative to the workspace, or as it was where it lies outside. */
export function shorten(path: string, workspace: string): string {
  return isInside(workspace, path) ? path.slice(workspace.length).replace(/^\//, '') || '.' : path;
}

/** Leaves `..` in place, since only the disk knows what it means after a symlink. */
export function absolute(path: string, { workspace, home }: Roots): string {
  if (isInside('~', path)) return home + path.slice(1);
  return path.startsWith('/') ? path : `${workspace}/${path}`;
}

export const isGlob = (text: string): boolean => /[*?[{]/.test(text);

function remember(cache: Map<string, GlobMatcher>, key: string, make: () => GlobMatcher): GlobMatcher {
  const matcher = cache.get(key) ?? make();
  cache.set(key, matcher);
  return matcher;
}

const exact = new Map<string, GlobMatcher>();
const caseless = new Map<string, GlobMatcher>();

export const matchesGlob = (glob: string, path: string, nocase = false): boolean =>
  remember(nocase ? caseless : exact, glob, () => compileGlob(glob, nocase))(path);

/**
 * Matches `paths.protected` and `paths.secret` much as .gitignore would: a pattern with no slash applies at any
 * depth, and a folder stands for all that is in it. Letter case is ignored, as some file systems ignore it.
 */
export function matchesListed(pattern: string, path: string, roots: Roots): boolean {
  const glob = pattern.replace(/(?<=.)\/+(\*\*)?$/, '');
  const under = (prefix: string, subject: string): boolean =>
    matchesGlob(prefix, subject, true) || matchesGlob(`${prefix}/**`, subject, true);
  if (isInside('~', glob))
    return isInside(roots.home, path) && under(`home${glob.slice(1)}`, `home${path.slice(roots.home.length)}`);
  if (glob.startsWith('/')) return under(glob, path);
  const anywhere = !pattern.replace(/\/+$/, '').includes('/');
  const relative = shorten(path, roots.workspace);
  if (anywhere) return relative.split('/').some((name) => matchesGlob(glob, name, true));
  return under(glob.replace(/^\.\//, ''), relative);
}

/** Names such as `[id]` are common, so brackets are a set only beside another wildcard, or around ranges like `0-9`. */
const withPlainBrackets = (segment: string): string =>
  /[*?]|\[[!^]?(\w-\w)+\]/.test(segment) ? segment : segment.replace(/(\\.)|\[/gs, (_, escaped) => escaped ?? '\\[');

/** A plan's path as a glob from the workspace. A final slash means all that is in the folder. */
export const planGlob = (entry: string): string =>
  entry
    .replace(/^(\.\/)+(?=.)/, '')
    .replace(/^\.\/?$/, '**')
    .replace(/\/$/, '/**')
    .replace(/[^/]+/g, withPlainBrackets);

/** The one file that a plan's path names, unless it is a glob. */
export function fileOfEntry(entry: string): string | undefined {
  const glob = planGlob(entry);
  return hasWildcard(glob) ? undefined : unescapeGlob(glob);
}

const planGlobs = new Map<string, GlobMatcher>();

export function coversPath(globs: string[], relativePath: string): boolean {
  if (/^(\/|\.\.(\/|$))/.test(relativePath)) return false;
  return globs.some((entry) => remember(planGlobs, entry, () => compileGlob(planGlob(entry)))(relativePath));
}
