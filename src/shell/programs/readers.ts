import { ANYTHING, type Arg, GAP, HERE, knownText, mayBeOption, ORDINARY } from '../arg.ts';
import type { Parsed } from '../options.ts';
import { type Behaviour, isSink, merge, touch, writing } from '../part.ts';
import { fromSpec, type ProgramSpec, passesLines, type Table } from './spec.ts';

const DIGITS = '-0123456789';

const XXD: ProgramSpec = { strict: true, ordered: true, flags: '-abCeEipru', values: '-cglos', more: inputThenOutput };

/** A formatter that runs no plugins, and prints its result unless it is told to write it back. */
const formatter = (spec: ProgramSpec, inPlace: string, only?: string[]): ProgramSpec => ({
  ...spec,
  strict: true,
  flags: `${spec.flags} ${inPlace}`,
  more: ({ operands, has }) => ({
    changes: has(inPlace) ? 'edits files in place' : undefined,
    reads: touch(operands, 'tree', { filter: { only } }),
  }),
});

/** Programs that read files and text, and the options that make them do more. */
export const READERS: Table = {
  cat: { operands: 'files', more: passesLines('') },
  'head tail': { operands: 'files', values: '-nc --lines --bytes', more: passesLines(`${DIGITS} -nz --lines`) },
  tac: { operands: 'files', values: '-s --separator', more: passesLines('') },
  'rev sum cksum expand unexpand fmt fold pr tsort cmp comm col colrm zcat gzcat bzcat xzcat lzcat': {
    operands: 'files',
  },
  'md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum shasum md5': { operands: 'files' },
  nl: { operands: 'files', values: '-bdfhilnsvw' },
  cut: { operands: 'files', values: '-bcdf --delimiter --fields --characters --bytes' },
  paste: { operands: 'files', values: '-d --delimiters' },
  join: { operands: 'files', values: '-aejotv12' },
  column: { operands: 'files', values: '-cosN' },
  od: { operands: 'files', values: '-AjNt' },
  'hexdump hd': { operands: 'files', values: '-ens', reads: '-f --format-file' },
  wc: {
    operands: 'files',
    lists: '--files0-from',
    more: ({ operands, only }) => ({ prints: operands.length === 0 && only('-clmw') ? ORDINARY : undefined }),
  },
  'strings readelf size nm objdump': {
    operands: 'files',
    refuses: '--plugin',
    more: ({ operands }) => ({
      reads: operands.some(({ text }) => text.startsWith('@')) ? touch([ANYTHING], 'file') : [],
    }),
  },
  diff: {
    values: '-CDFILSUWx --label --exclude --old-line-format --new-line-format --unchanged-line-format --line-format',
    reads: '-X --exclude-from',
    optional: '--from-file --to-file',
    more: (parsed) => ({
      reads: touch([...parsed.operands, ...parsed.values('--from-file --to-file')], 'tree', {
        filter: { followsLinks: true },
      }),
    }),
  },
  sdiff: { operands: 'files', strict: true, flags: '-abBilstWZ --suppress-common-lines', values: '-w --width' },
  'zdiff zcmp diff3': { operands: 'files', strict: true, flags: '-Aemqsu' },
  gofmt: formatter({ flags: '-dels', values: '-r' }, '-w', ['*.go']),
  shfmt: formatter({ flags: '-dls --diff --list', values: '-i --indent' }, '-w --write'),
  bc: { operands: 'files' },
  diffstat: { operands: 'files', strict: true, flags: '-bcCEklmqRstTuv', values: '-fnNprw' },
  sort: {
    operands: 'files',
    strict: true,
    flags: `-bcCdfghiMmnRrsuVz --check --dictionary-order --general-numeric-sort --human-numeric-sort --ignore-case
      --ignore-leading-blanks --merge --month-sort --numeric-sort --random-sort --reverse --stable --unique
      --version-sort --zero-terminated`,
    values: '-kSt --buffer-size --field-separator --key --parallel --sort',
    lists: '--files0-from',
    writes: '-o --output',
    more: passesLines('-fhknrtuVz --reverse --unique'),
  },
  shuf: {
    operands: 'files',
    strict: true,
    flags: '-erz --echo --repeat',
    values: '-in --head-count --input-range',
    writes: '-o --output',
  },
  uniq: {
    strict: true,
    flags: `${DIGITS} -cdDiuz --all-repeated --count --group --ignore-case --repeated --unique --zero-terminated`,
    values: '-fsw --check-chars --skip-chars --skip-fields',
    more: (parsed, input) => merge(inputThenOutput(parsed), passesLines('-diuz')(parsed, input)),
  },
  // It goes by the first letter of each option, so `-ps` is one flag.
  xxd: (args, input) =>
    fromSpec(XXD)(
      args.map((arg) => (/^-[a-z]+$/i.test(arg.text) ? { text: arg.text.slice(0, 2) } : arg)),
      input,
    ),
  'base64 base32': {
    operands: 'files',
    strict: true,
    flags: '-dDi --decode --ignore-garbage',
    values: '-w --wrap',
    writes: '-o --output',
  },
  iconv: {
    operands: 'files',
    strict: true,
    flags: '-cls --list',
    values: '-ft --from-code --to-code',
    writes: '-o --output',
  },
  file: {
    operands: 'files',
    strict: true,
    flags: '-0bhiIkLNnrs --brief --dereference --extension --keep-going --mime --mime-encoding --mime-type',
    values: '-eF --separator',
    lists: '-f --files-from',
  },
  jq,

  'ls dir vdir': { operands: 'names', values: '-ITw --hide --ignore', more: listed },
  stat: { operands: 'names', values: '-c --format --printf' },
  du: { operands: 'names', values: '-Bdt --exclude --max-depth', reads: '-X --exclude-from', lists: '--files0-from' },
  'readlink realpath lsattr getfacl namei': { operands: 'names' },
  tree: {
    operands: 'names',
    strict: true,
    flags: `-aACdDfFghiJlnNpqQrsStuUvxX --dirsfirst --du --filesfirst --gitignore --matchdirs --noreport --prune --si
      --ignore-case`,
    values: '-ILP --charset --filelimit --sort --timefmt',
    writes: '-o',
    refuses: '-oR',
  },
  'test [': test,

  echo: (args) => ({
    prints: args.some(({ text, unknown }) => unknown || /^-|\\/.test(text))
      ? undefined
      : { text: `${args.map(({ text }) => text).join(' ')}\n` },
  }),
  printf,
  'basename dirname tr seq expr yes sleep factor numfmt true false : exit return break continue': () => ({}),
  wait: (args) =>
    args.some((arg) => mayBeOption(arg) || arg.text.startsWith('-')) ? { changes: 'can assign to a variable' } : {},
};

/** A second operand is a file to write. */
function inputThenOutput({ operands }: Parsed): Behaviour {
  const [first, ...outputs] = operands;
  const written = (first?.loose ? operands : outputs).filter((output) => output.text !== '-' && !isSink(output));
  return merge({ reads: touch(first ? [first] : [], 'file') }, written.length > 0 ? writing(written) : {});
}

function listed({ only, operands, doubt }: Parsed): Behaviour {
  if (!only('-1dtrS') || doubt) return {};
  // The names inside a folder are printed without it, so they are read from here.
  const skipDotfiles = operands.every(({ text }) => !/(^|\/)\.[^/]/.test(text));
  return {
    prints: { ...ORDINARY, listing: { roots: [HERE, ...operands], skipDotfiles, followsLinks: true, narrowed: true } },
  };
}

function printf(args: Arg[]): Behaviour {
  const format = args[args[0]?.text === '--' ? 1 : 0];
  const assigns = format && (format.unknown === 'any' || /^-v|%[^a-z%]*[hjltz]*n/.test(knownText(format)));
  return assigns ? { changes: 'can assign to a variable' } : {};
}

function test(args: Arg[]): Behaviour {
  // `-v` evaluates a subscript in the word after it.
  const evaluates = args.some((arg, index) => {
    const next = args[index + 1];
    if (arg.loose && arg.unknown === 'any') return true;
    return (/^-[vR]$/.test(arg.text) || mayBeOption(arg)) && (next?.unknown === 'any' || next?.text.includes('['));
  });
  const paths = args.filter((_, index) => /^-[b-hkprsuwxGLNOS]$/.test(args[index - 1]?.text ?? ''));
  return {
    changes: evaluates ? 'may evaluate a subscript, which can run code' : undefined,
    reads: touch(paths, 'name'),
  };
}

function jq(args: Arg[]): Behaviour {
  const files: Arg[] = [];
  let filter: Arg | undefined;
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as Arg;
    if (/^--(slurp|raw|arg)file$/.test(arg.text)) files.push(args[at + 2] ?? ANYTHING);
    if (/^--(arg|argjson|(slurp|raw|arg)file)$/.test(arg.text)) at += 2;
    else if (arg.text === '--indent') at++;
    else if (mayBeOption(arg) || /^(-[a-zA-Z]*[fL]|--(from-file|library-path|run-tests))/.test(arg.text))
      files.push(ANYTHING);
    else if (/^-[-a-zA-Z]/.test(arg.text)) continue;
    else if (filter) files.push(arg);
    else filter = arg;
  }
  const imports = filter && /\b(import|include)\s*"/.test(filter.text.replaceAll(GAP, ''));
  const unseen = imports || args.some((arg) => arg.loose && arg.unknown === 'any');
  return { reads: touch(unseen ? [ANYTHING] : files, 'file') };
}
