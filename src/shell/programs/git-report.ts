import { type Arg, baseName, HERE, knownText, mayBeOption, ORDINARY } from '../arg.ts';
import { findOption, type Parsed, parseOptions } from '../options.ts';
import { type Behaviour, merge, touch, writing } from '../part.ts';
import { orHere } from './usage.ts';

const BEYOND_READING = '--output --ext-diff --textconv --filters --open-files-in-pager --show-signature --help';

/** Short options that name a file to read. */
const FILE_OPTIONS: Record<string, string> = { grep: '-f', blame: '-S', annotate: '-S', 'ls-files': '-X' };

/** A subcommand that only reports, unless it is given one of `BEYOND_READING`. */
export function report(name: string, args: Arg[]): Behaviour {
  const dashes = args.findIndex(({ text }) => text === '--');
  // `--` straight after an option may be that option's value.
  const options = dashes < 0 || args[dashes - 1]?.text.startsWith('-') ? args : args.slice(0, dashes);
  const suspects = options.filter(({ text }) => !/^--(text|filter(=.*)?)$/.test(text));
  const option = findOption(suspects, name === 'grep' ? `${BEYOND_READING} -O` : BEYOND_READING);
  const parsed = parseOptions(args, {
    flags: '--no-index --untracked --no-exclude-standard --name-only',
    values: `--output --contents --ignore-revs-file --exclude-from --pathspec-from-file ${FILE_OPTIONS[name] ?? ''} ${name === 'grep' ? '-ABCem' : ''}`,
    optional: '-GLOS',
  });
  const named = parsed.values(
    `--contents --ignore-revs-file --exclude-from --pathspec-from-file -O ${FILE_OPTIONS[name] ?? ''}`,
  );
  const operands = parsed.operands.slice(name === 'grep' && !parsed.has('-ef') ? 1 : 0);
  const paths = [...operands, ...parsed.values('-L').filter(({ text }) => text.includes(':'))].flatMap(pathsIn);
  const namesOnly = /^(status|ls-files|ls-tree|check-ignore|check-attr|merge-base)$/.test(name);
  // These look at files that git does not track.
  const wide = parsed.has('--no-index --untracked --no-exclude-standard');
  return merge(
    parsed.has('--output') ? writing(parsed.values('--output')) : {},
    option ? { changes: `writes a file or runs a program through ${option}` } : {},
    options.some(mayBeOption) ? { changes: 'has a word that may turn out to be an option' } : {},
    { reads: touch(named, 'file') },
    {
      reads: wide
        ? touch(name === 'grep' ? [HERE, ...paths] : paths, 'tree')
        : touch(paths, namesOnly ? 'name' : 'file'),
    },
    { prints: printed(name, parsed) },
  );
}

/** An operand may be a path, a revision, or both, as in `HEAD:.env`. */
function pathsIn(arg: Arg): Arg[] {
  if (arg.listing || arg.unknown === 'any') return [arg];
  const text = knownText(arg);
  if (/^:(!|\^|\(exclude)/.test(text)) return [];
  const afterColons = [...text.matchAll(/:(\([^)]*\))?\/?/g)]
    .slice(0, 4)
    .map(({ index, 0: colon }) => text.slice(index + colon.length));
  return [text, ...afterColons].filter(Boolean).map((path) => ({ text: path }));
}

function printed(name: string, { given, operands, has }: Parsed): Arg | undefined {
  const only = (pattern: RegExp): boolean => given.every((option) => pattern.test(option.name));
  if (name === 'merge-base') return ORDINARY;
  if (
    name === 'rev-parse' &&
    only(/^--(short|verify|abbrev-ref)$/) &&
    operands.every(({ text }) => /^(HEAD|main|master|origin\/\w+)[~^\d]*$/.test(text))
  )
    return ORDINARY;
  const lists =
    name === 'ls-files'
      ? only(/^(-[cmoz]|--(cached|modified|others|exclude-standard))$/)
      : name === 'diff' && has('--name-only') && only(/^(-z|--(name-only|cached|staged|diff-filter))$/);
  if (!lists) return undefined;
  const globs =
    name === 'ls-files' &&
    operands.length > 0 &&
    operands.every(({ text }) => /^\*\.\w+$/.test(baseName(text)) && !/^:|\.\./.test(text));
  const roots =
    globs || name === 'diff' ? [HERE] : orHere(operands.map((path) => (/[*?[:]/.test(path.text) ? HERE : path)));
  return {
    ...ORDINARY,
    listing: { roots, narrowed: true, only: globs ? operands.map(({ text }) => baseName(text)) : undefined },
  };
}
