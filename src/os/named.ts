import fs from 'node:fs';
import path from 'node:path';
import { analyse, type Place } from '../shell/analyse.ts';
import { inside, realPath } from './files.ts';

/** What an interpreter may add to a name, as in `node scripts/guard` and `python -m hooks.guard`. */
const spellingsOf = (word: string): string[] => [
  word,
  ...['.js', '.mjs', '.cjs', '.ts', '/index.js'].map((ending) => word + ending),
  ...['.py', '/__main__.py'].map((ending) => word.replaceAll('.', '/') + ending),
];

function filesFor(word: string, cwd: string): string[] {
  const value = word.replace(/^--?[\w-]+=/, '');
  if (!/^[^\0\n]{1,200}$/.test(value)) return [];
  const files = spellingsOf(value).map((one) => path.resolve(cwd, one));
  const present = files.filter((file) => fs.existsSync(file) && fs.statSync(file).isFile());
  // One that does not exist yet could be planted.
  const plantable = /^\.?\/|^[\w./-]+\.\w+$/.test(value)
    ? files.slice(0, 1).filter((file) => !fs.existsSync(file))
    : [];
  return [...present, ...plantable];
}

/** The files below `place.cwd` that scripts or argument lists name, following `cd`, variables and wrappers. */
export function filesNamedBy(commands: (string | string[])[], place: Place): string[] {
  return commands
    .flatMap((command) => analyse(command, place).parts)
    .flatMap(({ words, cwd = place.cwd }) => words.flatMap(({ text }) => filesFor(text, cwd)))
    .filter((file) => inside(place.cwd, file))
    .flatMap((file) => [file, realPath(file)]);
}
