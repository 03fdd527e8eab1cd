import { fnmatch } from '../core/fnmatch.ts';
import { LONGEST_PATH, spend, type WalkContext } from './context.ts';

export const quote = (text: string): string => text.replace(/[^\w/\0]/gu, '\\$&');
export const unquote = (word: string): string => word.replace(/\\(.)/gsu, '$1');

const masked = (word: string): string => word.replace(/\\./gsu, '\\');

export const hasGlob = (word: string): boolean => /[*?]/.test(masked(word)) || /^[^[]*\[.*\]/s.test(masked(word));

/**
 * The paths that bash would put in place of a glob, whose quoted characters are escaped with backslashes.
 * Returns nothing for a very long glob, or a set that fnmatch would read differently, such as `[[:alpha:]]`.
 */
export function expandGlob(word: string, cwd: string, context: WalkContext): string[] | undefined {
  if (word.length > LONGEST_PATH / 4 || /\[[^\]]*(\\|\[[:=.])/.test(masked(word))) return undefined;
  const { folders } = context;
  const base = word.startsWith('/') ? '' : `${cwd}/`;
  const segments = word.split('/');
  const first = segments.findIndex(hasGlob);
  let paths = [
    segments
      .slice(0, first)
      .map((segment) => `${unquote(segment)}/`)
      .join(''),
  ];
  for (const [index, segment] of [...segments.entries()].slice(first)) {
    const pattern = unquote(segment.replace(/\\([*?[])|(\\.)/gsu, (_, magic, other) => other ?? `[${magic}]`));
    const slash = index < segments.length - 1 ? '/' : '';
    paths = paths.flatMap((path) => {
      if (segment === '') return folders.isFolder(base + path) ? [path + slash] : [];
      // Bash before 5.2 lets `.*` match `..`.
      const names = [...folders.list(base + path), '..', ...(pattern === '.' ? ['.'] : [])];
      spend(context, 1 + names.length / 10);
      return names
        .filter((name) => (pattern.startsWith('.') || !name.startsWith('.')) && fnmatch(pattern, name))
        .map((name) => path + name + slash);
    });
  }
  spend(context, paths.length);
  return paths.sort();
}
