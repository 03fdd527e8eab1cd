import { fnmatch } from '../core/fnmatch.ts';
import { type Arg, baseName, GAP } from '../shell/arg.ts';
import type { Part } from '../shell/part.ts';
import { splitGit } from '../shell/programs/git.ts';
import { isCosmetic } from '../shell/variables.ts';

const MAX_LEADING = 16;

const join = (words: Arg[]): string => words.map(({ text }) => text).join(' ');

/** Whether an `allow` rule's pattern covers a command. It is read narrowly: the words as written, and nothing unknown. */
export function permits(pattern: string, part: Part): boolean {
  if (part.kind !== 'command' || part.words.some(({ unknown }) => unknown === 'any')) return false;
  const line = join([...part.env.filter((setting) => !isCosmetic(setting)), ...part.words]);
  return fnmatch(pattern, line) || fnmatch(pattern, `${line} `);
}

/**
 * Whether a pattern that restricts catches a part. It is read broadly: further arguments may follow, the program may
 * have a path, `a | b` is `b` anywhere downstream of `a`, and `> path` is a redirection.
 */
export function catches(pattern: string, part: Part): boolean {
  const stages = pattern.split(/\s+\|\s+/);
  const last = stages.pop() as string;
  const piped = stages.every((stage) => part.upstream.some((earlier) => catchesOne(stage, earlier)));
  return (piped && catchesOne(last, part)) || (stages.length > 0 && catchesOne(pattern, part));
}

function catchesOne(written: string, part: Part): boolean {
  // `dd if=`, `mkfs.` and `/proc/sys/` are plainly the starts of words.
  const pattern = written
    .trim()
    .replace(/^>+\s*/, '> ')
    .replace(/(?<=\w[=./])$/, '*');
  if (pattern.startsWith('/') && part.words.some(({ text }) => fnmatch(pattern, text))) return true;
  return spellings(part).some(
    (line) =>
      fnmatch(pattern, line) ||
      fnmatch(`${pattern} *`, line) ||
      fnmatch(pattern, `${line} `) ||
      mayBecome(pattern, line, part),
  );
}

/** A command that is not a read, and whose unknown words come before the pattern has been ruled out. */
function mayBecome(pattern: string, line: string, part: Part): boolean {
  const gap = line.indexOf(GAP);
  if (gap < 0 || !part.changes || !part.words.some(({ unknown, text }) => unknown === 'any' || text === GAP))
    return false;
  const fixed = pattern.replace(/[*?[].*/s, '');
  return fixed.length > gap && fixed.startsWith(line.slice(0, gap));
}

function spellings({ kind, words }: Part): string[] {
  const [program, ...args] = words;
  if (!program || kind !== 'command') return [join(words)];
  const name = { text: baseName(program.text) };
  return [...new Set([words, ...fromSubcommand(name.text, args).map((rest) => [name, ...rest])].map(join))];
}

/** The arguments from each word that could be the subcommand, since an option before it may or may not take a value. */
function fromSubcommand(program: string, args: Arg[]): Arg[][] {
  if (program === 'git') return [args, splitGit(args).operands];
  const isOption = (at: number): boolean => args[at]?.text.startsWith('-') ?? false;
  const starts = [0];
  for (let at = 1; at < Math.min(args.length, MAX_LEADING) && (isOption(at - 1) || isOption(at - 2)); at++) {
    if (!isOption(at)) starts.push(at);
  }
  return starts.map((at) => args.slice(at));
}

const PUBLISHING = [
  'git push',
  ...['npm', 'pnpm', 'yarn', 'yarn npm', 'bun', 'cargo', 'uv', 'poetry', 'gradle', 'gradlew'].map(
    (tool) => `${tool} publish`,
  ),
  ...['docker', 'podman', 'gem', 'git lfs'].map((tool) => `${tool} push`),
  ...['mvn', 'mvnw'].flatMap((tool) => [`${tool} deploy`, `${tool} * deploy`]),
  'twine upload',
];

/** Whether the command is known to send commits or a package to a remote. */
export const publishes = (part: Part): boolean =>
  !part.words[0]?.unknown && PUBLISHING.some((pattern) => catches(pattern, part));

const INSTALLING =
  /^((npm|pnpm|yarn|bun) (ci|install|i|add|update|up|upgrade)|yarn$|(python[\d.]* -m |uv )?pip[\d.]* (install|download)|(uv|poetry|pdm|pipenv) (add|sync|install|lock|update)|go (get|mod (download|tidy))|cargo (add|fetch|install|update)|(bundle|gem|composer) (install|add|update|require))( |$)/;

/** Whether the command is known to fetch packages. */
export const installs = ({ words: [program, ...args] }: Part): boolean =>
  program !== undefined && INSTALLING.test(join([{ text: baseName(program.text) }, ...args]));
