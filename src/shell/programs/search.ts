import { type Arg, baseName, type Filter, HERE, ORDINARY } from '../arg.ts';
import type { Parsed } from '../options.ts';
import { type Behaviour, touch } from '../part.ts';
import { orHere, type ProgramSpec, someOf, type Table } from './spec.ts';

const GIVES_PATTERN = '-ef --regexp --file';

const KEEPS_LINES = '-EFPeivwxz';
const KEEPS_NAMES = `${KEEPS_LINES} -0IRSZglnrst --exclude --exclude-dir --files --files-with-matches --glob --hidden
  --include --null --recursive --type`;

const GREP: ProgramSpec = {
  flags: '--recursive --dereference-recursive --files-with-matches --files-without-match',
  values: `-ABCDdem --after-context --before-context --binary-files --context --devices --directories --exclude
    --exclude-dir --include --label --max-count --regexp`,
  reads: '-f --file --exclude-from',
  more: (parsed, input) => {
    const paths = parsed.operands.slice(parsed.has(GIVES_PATTERN) ? 0 : 1);
    const recursive = parsed.has('-rRd --recursive --dereference-recursive --directories');
    // With both kinds of filter, the order decides; `--include` is then ignored here, which errs towards more files.
    const [included, excluded] = [texts(parsed.values('--include')), texts(parsed.values('--exclude'))];
    const mixed = parsed.has('--include') && parsed.has('--exclude --exclude-from');
    const filter = {
      only: mixed || included.length === 0 ? undefined : included,
      skip: mixed ? [] : excluded,
      skipFolders: texts(parsed.values('--exclude-dir')),
      followsLinks: parsed.has('-R --dereference-recursive'),
    };
    return searches(parsed, recursive ? orHere(paths) : paths, recursive ? filter : undefined, input);
  },
};

const RIPGREP: ProgramSpec = {
  flags: '--files --follow --hidden --ignore --unrestricted --files-with-matches --files-without-match',
  values: `-ABCEMTdegjmrt --after-context --before-context --color --colors --context --encoding --engine --glob --iglob
    --max-columns --max-count --max-depth --max-filesize --regexp --replace --sort --sortr --threads --type --type-add
    --type-not`,
  reads: '-f --file --ignore-file',
  refuses: '--pre --hostname-bin --search-zip',
  more: (parsed, input) => {
    const paths = parsed.operands.slice(parsed.has(`${GIVES_PATTERN} --files`) ? 0 : 1);
    const globs = parsed.values('-g --glob').map(({ text, unknown }) => (unknown ? '*' : text));
    const wanted = globs.filter((glob) => !glob.startsWith('!')).flatMap(namesMatching);
    const unwanted = globs.filter((glob) => /^![^/]+$/.test(glob)).map((glob) => glob.slice(1));
    // A glob or a type that names a dotfile brings it back.
    const reveals =
      parsed.has('-.u --hidden --unrestricted --iglob --type-add --ignore-file') ||
      wanted.length > 0 ||
      texts(parsed.values('-t --type')).some((type) => /^(sh|all|config)$/.test(type));
    const skip = wanted.length > 0 || parsed.has('--iglob') ? [] : unwanted;
    const filter = {
      only: wanted.length > 0 && !parsed.has('--iglob') ? wanted : undefined,
      skip,
      skipFolders: skip,
      skipDotfiles: !reveals,
      followsLinks: parsed.has('-L --follow'),
    };
    if (parsed.has('-z')) return { changes: 'runs other programs to decompress' };
    if (!parsed.has('--files')) return searches(parsed, paths.length > 0 || input ? paths : [HERE], filter, input);
    const roots = orHere(paths);
    return { reads: touch(roots, 'name'), prints: parsed.only(KEEPS_NAMES) ? listOf(roots, filter) : undefined };
  },
};

export const SEARCHERS: Table = {
  'grep egrep fgrep': GREP,
  'zgrep zegrep bzgrep xzgrep': { ...GREP, strict: true, flags: '-acEFGhHilLnoqsvwx' },
  rg: RIPGREP,
  'fd fdfind': {
    values: '-EdeStc --exclude --extension --max-depth --size --type',
    refuses: '-lxX --base-directory --exec --exec-batch --list-details --search-path',
    more: ({ operands }) => ({ reads: touch(orHere(operands.slice(1)), 'name') }),
  },
};

function searches(parsed: Parsed, paths: Arg[], filter: Filter | undefined, input: Arg | undefined): Behaviour {
  const [pattern] = parsed.operands;
  // A pattern that splits has files among its words, and when paths vanish a recursive search starts from here.
  const spilled = pattern?.loose && pattern.listing ? [pattern] : [];
  const shifts = pattern?.loose || (paths.length > 0 && paths.every(({ loose }) => loose));
  const reads = touch([...spilled, ...paths, ...(shifts && filter ? [HERE] : [])], filter ? 'tree' : 'file', {
    filter,
  });
  if (paths.length === 0) return { reads, prints: parsed.only(KEEPS_LINES) ? someOf(input) : undefined };
  const lists = parsed.has('-l --files-with-matches') && parsed.only(KEEPS_NAMES) && parsed.values('-r').length === 0;
  return { reads, prints: lists ? listOf(paths, filter) : undefined };
}

const listOf = (roots: Arg[], filter?: Filter): Arg => ({ ...ORDINARY, listing: { ...filter, roots, narrowed: true } });

const texts = (args: Arg[]): string[] => args.map(({ text }) => text);

/** The file names that a path glob can match, as fnmatch patterns. */
function namesMatching(glob: string): string[] {
  const name = baseName(glob);
  const [, before, choices, after] = /^([^{}]*)\{([^{}]*)\}([^{}]*)$/.exec(name) ?? [];
  if (choices !== undefined) return choices.split(',').map((choice) => `${before}${choice}${after}`);
  return /[{}]/.test(name) ? ['*'] : [name];
}
