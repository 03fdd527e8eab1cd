import { ANYTHING, type Arg, GAP, knownText, mayBeOption, ORDINARY } from '../arg.ts';
import { type Behaviour, isSink, merge, touch, writing } from '../part.ts';
import { namesKept, onlyPlainFiles, type Primary } from './find-filter.ts';
import { orHere } from './spec.ts';

const words = (list: string): string[] => list.split(/\s+/);

const OPERATORS = words('! ( ) , -a -and -not -o -or');
const SETTINGS =
  words(`-d -daystart -depth -follow -ignore_readdir_race -mount -noleaf -nowarn -warn -xdev -print -print0
  -true -help --help -version --version`);
const TESTS = words('-empty -executable -false -ls -nogroup -nouser -prune -quit -readable -writable');
const WITH_VALUE =
  words(`-amin -anewer -atime -Bmin -Btime -cmin -cnewer -context -ctime -fstype -gid -group -ilname -iname
  -inum -ipath -iregex -iwholename -links -lname -maxdepth -mindepth -mmin -mtime -name -newer -path -perm -printf
  -regex -regextype -samefile -size -type -uid -used -user -wholename -xtype`);
const WRITES_FILE = words('-fls -fprint -fprint0 -fprintf');
const RUNS = words('-exec -execdir -ok -okdir');

export function find(args: Arg[]): Behaviour {
  const start = args.findIndex(({ text }) => !/^(-[HLPEXxs]|-O\d|--)$/.test(text));
  const rest = start < 0 ? [] : args.slice(start);
  const end = rest.findIndex(({ text }) => /^(-.|[!(]$)/.test(text));
  const roots = orHere(end < 0 ? rest : rest.slice(0, end));
  const primaries = readExpression(end < 0 ? [] : rest.slice(end));
  const listing = {
    roots,
    only: namesKept(primaries),
    narrowed: primaries.some(narrows),
    followsLinks: args.some(({ text }) => /^(-L|-follow)$/.test(text)) || !onlyPlainFiles(primaries),
  };
  const found: Arg = { ...ORDINARY, listing };

  // A word that splits or vanishes shifts the rest, so that a value may be read as an action.
  const acts = ({ text }: Arg): boolean => [...WRITES_FILE, ...RUNS, '-delete'].includes(text);
  const shifts = primaries.some(
    ({ name, values }) => !RUNS.includes(name) && values.some((value) => value.loose && value.unknown === 'any'),
  );
  const hidden = args.some(({ loose }) => loose) && primaries.some(({ values }) => values.some(acts));
  const printsPaths = primaries.every(({ name }) => !/^-(ls|printf|exec|ok|-?help|-?version)/.test(name));
  return merge(
    ...primaries.map((primary) => effectOf(primary, found)),
    roots.some(mayBeOption) || shifts || hidden ? { changes: 'has a word that may turn out to be an action' } : {},
    { reads: touch(roots, 'name'), prints: printsPaths ? found : undefined },
  );
}

function narrows({ name, values }: Primary): boolean {
  if (name === '-type') return !/^[df]$/.test(values[0]?.text ?? '');
  return TESTS.includes(name) || (WITH_VALUE.includes(name) && !name.endsWith('depth'));
}

function readExpression(args: Arg[]): Primary[] {
  const primaries: Primary[] = [];
  for (let at = 0; at < args.length; ) {
    const arg = args[at++] as Arg;
    const name = mayBeOption(arg) ? `-${GAP}` : arg.text;
    let count = WITH_VALUE.includes(name) || WRITES_FILE.includes(name) || /^-newer[aBcm][aBcmt]$/.test(name) ? 1 : 0;
    if (name === '-fprintf') count = 2;
    if (RUNS.includes(name)) {
      const ends = (word: Arg, index: number): boolean =>
        index >= at && (knownText(word) === ';' || (word.text === '+' && args[index - 1]?.text === '{}'));
      const last = args.findIndex(ends);
      count = (last < 0 ? args.length : last + 1) - at;
    }
    primaries.push({ name, values: args.slice(at, at + count) });
    at += count;
  }
  return primaries;
}

function effectOf({ name, values }: Primary, found: Arg): Behaviour {
  if (name === '-delete') return writing([found], 'file', { removes: true });
  if (WRITES_FILE.includes(name)) return values.slice(0, 1).every(isSink) ? {} : writing(values.slice(0, 1));
  if (RUNS.includes(name)) {
    const terminator = values.at(-1)?.text ?? '';
    const command = /^[;+]$/.test(terminator) ? values.slice(0, -1) : values;
    const args = command.map((word) => substitute(word, '{}', { ...found, loose: terminator === '+' }));
    const elsewhere =
      name.endsWith('dir') && command.slice(1).some(({ text }) => text !== '{}' && !text.startsWith('-'));
    const endsEarly = command.some((word) => word.unknown === 'any');
    return {
      runs: [{ args, cwd: elsewhere ? ANYTHING : undefined }],
      changes: endsEarly ? `has a word that may end ${name} early` : undefined,
    };
  }
  // A stray word that is no option only makes find stop with an error.
  const known =
    [OPERATORS, SETTINGS, TESTS].some((list) => list.includes(name)) || values.length > 0 || WITH_VALUE.includes(name);
  return known || !name.startsWith('-')
    ? {}
    : { changes: `has ${name.replace(GAP, '…')}, which is not known to be read-only` };
}

/** Puts a value in place of a placeholder such as `{}`. */
export function substitute(word: Arg, placeholder: string, value: Arg): Arg {
  if (word.text === placeholder) return value;
  if (!word.text.includes(placeholder)) return word;
  return { text: word.text.replaceAll(placeholder, GAP), unknown: 'any' };
}
