import { fnmatch } from '../core/fnmatch.ts';
import { expandBraces } from '../shell/braces.ts';

export type GlobMatcher = (path: string) => boolean;

const MAX_LENGTH = 1024;
const MAX_CHOICES = 64;

/** Why a glob from a model is refused. Within these limits, matching takes time in proportion to the path's length. */
export function whyTooComplex(glob: string): string | undefined {
  if (glob.length > MAX_LENGTH) return `It is over ${MAX_LENGTH} characters long. Use a shorter pattern.`;
  try {
    if ((expandBraces(glob)?.length ?? 1) <= MAX_CHOICES) return undefined;
  } catch {
    // Far too many to count.
  }
  return `Its braces give over ${MAX_CHOICES} patterns. Use * instead, or several globs.`;
}

export const unescapeGlob = (glob: string): string => glob.replace(/\\(.)/gsu, '$1');

export const hasWildcard = (glob: string): boolean => /[*?[{]/.test(glob.replace(/\\./gsu, ''));

/**
 * `*`, `?`, `[a-z]`, `{a,b}`, `**` and backslash escapes. Wildcards match dotfiles. Glob libraries compile to regular
 * expressions, on which a few dozen wildcards backtrack for hours.
 */
export function compileGlob(glob: string, nocase = false): GlobMatcher {
  const fold = (text: string): string => (nocase ? text.toLowerCase() : text);
  const choices = (expandBraces(fold(glob)) ?? [fold(glob)]).map((choice) =>
    choice
      .replace(/^\*\*(?=\.\w+$)/, '**/*')
      // `a/**` covers `a` itself, but `*/**` does not cover a file at the top.
      .replace(/(?<=[^/*]\*|\/\*|^\*)\/\*\*$/, '/*/**')
      .split('/')
      .map(compileSegment),
  );
  return (path) => {
    const names = fold(path).split('/');
    return glob !== '' && choices.some((segments) => matchesNames(segments, names));
  };
}

type Segment = '**' | ((name: string) => boolean);

const CLASSES = { alnum: 'a-zA-Z0-9', alpha: 'a-zA-Z', digit: '0-9', lower: 'a-z', upper: 'A-Z' };

const isDots = (name: string): boolean => name === '.' || name === '..';

function compileSegment(segment: string): Segment {
  if (segment === '**') return segment;
  const plain = unescapeGlob(segment);
  if (!hasWildcard(segment)) return (name) => name === plain;
  const pattern = segment
    .replace(/\[:(alnum|alpha|digit|lower|upper):\]/g, (_, name: keyof typeof CLASSES) => CLASSES[name])
    .replace(/\\(.)/gsu, (_, char) => ('*?['.includes(char) ? `[${char}]` : char));
  // Brackets may be part of the name, as in `[id].*`.
  const patterns = segment.includes('[') && segment === plain ? [pattern, segment.replaceAll('[', '[[]')] : [pattern];
  return (name) => name !== '' && !isDots(name) && patterns.some((one) => fnmatch(one, name));
}

/** As `fnmatch` does for characters: only the last `**` is ever tried again. */
function matchesNames(segments: Segment[], names: string[]): boolean {
  let next = 0;
  let star = -1;
  let resume = 0;
  for (let at = 0; at < names.length; ) {
    const segment = segments[next];
    if (segment === '**') {
      star = next++;
      resume = at;
    } else if (segment?.(names[at] as string)) {
      next++;
      at++;
    } else if (star >= 0 && !isDots(names[resume] as string)) {
      next = star + 1;
      at = ++resume;
    } else return false;
  }
  return segments.slice(next).every((segment) => segment === '**');
}
