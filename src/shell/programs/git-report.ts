import { type Arg, HERE, knownText, type Listing, mayBeOption, ORDINARY } from '../arg.ts';
import { findOption, type Parsed, parseOptions } from '../options.ts';
import { type Behaviour, merge, type Touch, touch, writing } from '../part.ts';
import { orHere } from './spec.ts';

const BEYOND_READING = '--output --ext-diff --textconv --filters --open-files-in-pager --show-signature --help';

const KEEPS_NAMES = '-EFIPeilnvwz --files-with-matches --name-only --untracked';

const NAMES_A_FILE = '--contents --exclude-from --ignore-revs-file --pathspec-from-file';

/** Each subcommand's short options that name a file to read, and those that take some other value. */
const SHORT_OPTIONS = new Map([
  ['grep', { files: '-f', values: '-ABCem' }],
  ['blame', { files: '-S', values: '-L' }],
  ['annotate', { files: '-S', values: '-L' }],
  ['ls-files', { files: '-X', values: '-x' }],
  ['log', { files: '-O', values: '-GLS --author --grep' }],
]);

/** A subcommand that only reports, unless it is given one of `BEYOND_READING`. */
export function report(name: string, args: Arg[]): Behaviour {
  const dashes = args.findIndex(({ text }) => text === '--');
  // `--` straight after an option may be that option's value.
  const options = dashes < 0 || args[dashes - 1]?.text.startsWith('-') ? args : args.slice(0, dashes);
  const suspects = options.filter(({ text }) => !/^--(text|filter(=.*)?)$/.test(text));
  const option = findOption(suspects, name === 'grep' ? `${BEYOND_READING} -O` : BEYOND_READING);
  const { files = '-O', values = '' } = SHORT_OPTIONS.get(name) ?? {};
  const parsed = parseOptions(args, {
    flags: '--no-index --name-only',
    values: `--output ${NAMES_A_FILE} ${files} ${values}`,
  });
  const reads = name === 'grep' ? searched(dashes < 0 ? [] : args.slice(dashes + 1), parsed) : named(name, parsed);
  const prints = name === 'grep' ? namesFound(parsed) : printed(name, parsed);
  return merge(
    parsed.has('--output') ? writing(parsed.values('--output')) : {},
    { changes: option && `writes a file or runs a program through ${option}` },
    options.some(mayBeOption) ? { changes: 'has a word that may turn out to be an option' } : {},
    { reads: [...touch(parsed.values(`${NAMES_A_FILE} ${files}`), 'file'), ...reads], prints },
  );
}

function named(name: string, { operands, has, values }: Parsed): Touch[] {
  const namesOnly = /^(status|ls-files|ls-tree|check-ignore|check-attr|merge-base)$/.test(name);
  const reach = has('--no-index') ? 'tree' : namesOnly ? 'name' : 'file';
  return [...operands, ...values('-L').filter(({ text }) => text.includes(':'))].flatMap((arg) => pathsIn(arg, reach));
}

function searched(pathspecs: Arg[], { operands, has }: Parsed): Touch[] {
  const { roots, only } = selected(pathspecs);
  const trees = touch(roots, 'tree', { filter: { only, skipFolders: ['.git'] } });
  return [...trees, ...operands.slice(has('-ef') ? 0 : 1).flatMap((arg) => pathsIn(arg, 'file'))];
}

/** An operand may be a path, a revision, or both, as in `HEAD:.env`, where the path starts from the top. */
function pathsIn(arg: Arg, reach: Touch['reach']): Touch[] {
  if (arg.listing || arg.unknown === 'any') return [{ arg, reach }];
  const text = knownText(arg);
  if (text === '' || /^:(!|\^|\(exclude)/.test(text)) return [];
  const afterColons = [...text.matchAll(/:(\([^)]*\))?\/?/g)]
    .slice(0, 4)
    .map(({ index, 0: colon }) => text.slice(index + colon.length));
  return [
    { arg: { text }, reach },
    ...afterColons.map((path) => ({ arg: { text: path }, reach, fromTop: !/^\.\.?\//.test(path) })),
  ];
}

/** The folders and names that pathspecs keep to. */
function selected(pathspecs: Arg[]): Listing {
  const byExtension = pathspecs.length > 0 && pathspecs.every(({ text }) => /^\*\.\w+$/.test(text));
  if (byExtension) return { roots: [HERE], only: pathspecs.map(({ text }) => text) };
  return { roots: orHere(pathspecs.map((path) => (/[*?[:]/.test(path.text) ? HERE : path))) };
}

const paths = (listing: Listing): Arg => ({ ...ORDINARY, listing: { ...listing, followsLinks: true, narrowed: true } });

/** Unlike the other listings, this one leaves symlinks out. */
function namesFound({ operands, has, only }: Parsed): Arg | undefined {
  if (!has('-l --files-with-matches --name-only') || !only(KEEPS_NAMES)) return undefined;
  const listing = selected(operands.slice(has('-e') ? 0 : 1));
  return { ...ORDINARY, listing: { ...listing, skipFolders: ['.git'], narrowed: true } };
}

function printed(name: string, { operands, has, only }: Parsed): Arg | undefined {
  const revisions = operands.every(({ text }) => /^(HEAD|main|master|origin\/\w+)[~^\d]*$/.test(text));
  if (name === 'merge-base' && only('')) return ORDINARY;
  if (name === 'rev-parse' && revisions && only('--abbrev-ref --short --verify')) return ORDINARY;
  if (name === 'ls-files' && only('-cmoz --cached --exclude-standard --modified --others'))
    return paths(selected(operands));
  const changed = name === 'diff' && has('--name-only') && only('-z --cached --diff-filter --name-only --staged');
  return changed ? paths({ roots: [HERE] }) : undefined;
}
