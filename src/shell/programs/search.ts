import { type Arg, baseName, type Filter, HERE, ORDINARY } from '../arg.ts';
import { findOption, namesIn, type Parsed, parseOptions } from '../options.ts';
import { type Behaviour, merge, type Program, touch } from '../part.ts';
import { fromUsage, orHere, type Table, type Usage } from './usage.ts';

const GIVES_PATTERN = '-ef --regexp --file';
const LISTS_FILES = '-lL --files-with-matches --files-without-match';
const KEEPS_LINES = '-EFPeivwxz';

const GREP: Usage = {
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

const RIPGREP: Usage = {
  flags: '--files --follow --hidden --ignore --unrestricted --files-with-matches --files-without-match',
  values: `-ABCEMTdegjmrt --after-context --before-context --color --colors --context --encoding --engine --glob --iglob
    --max-columns --max-count --max-depth --max-filesize --regexp --replace --sort --sortr --threads --type --type-add
    --type-not`,
  reads: '-f --file --ignore-file',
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
    if (!parsed.has('--files')) return searches(parsed, paths.length > 0 || input ? paths : [HERE], filter, input);
    const roots = orHere(paths);
    return { reads: touch(roots, 'name'), prints: { ...ORDINARY, listing: { ...filter, roots, narrowed: true } } };
  },
};

export const SEARCHERS: Table = {
  'grep egrep fgrep': GREP,
  'zgrep zegrep bzgrep xzgrep': { ...GREP, strict: true, flags: '-acEFGhHilLnoqsvwx' },
  rg: refusing('--pre --hostname-bin --search-zip', RIPGREP),
};

/** For a program with too many options to list, of which these run other programs. */
function refusing(options: string, usage: Usage): Program {
  return (args, input) => {
    const { doubt, has } = parseOptions(args, { ...usage, values: `${usage.values} ${usage.reads}` });
    const option = findOption(args, options) ?? (has('-z') ? '-z' : undefined);
    return merge({ changes: option ? `runs another program through ${option}` : doubt }, fromUsage(usage)(args, input));
  };
}

function searches(parsed: Parsed, paths: Arg[], filter: Filter | undefined, input: Arg | undefined): Behaviour {
  // A pattern that splits into several words has files among them.
  const [pattern] = parsed.operands;
  const spilled = pattern?.loose && pattern.listing ? [pattern] : [];
  const reads = touch([...spilled, ...paths], filter ? 'tree' : 'file', { filter });
  const only = (options: string): boolean => parsed.given.every(({ name }) => namesIn(options).includes(name));
  if (paths.length === 0) return { reads, prints: input?.listing && only(KEEPS_LINES) ? input : undefined };
  const lists =
    parsed.has('-l --files-with-matches') &&
    only(
      `${LISTS_FILES} ${KEEPS_LINES} -0IRSZgnrst --include --exclude --exclude-dir --glob --null --recursive --type`,
    );
  const listing =
    paths[0]?.listing && paths.length === 1 && !filter ? paths[0].listing : { ...filter, roots: paths, narrowed: true };
  return { reads, prints: lists && !parsed.values('-r').length ? { ...ORDINARY, listing } : undefined };
}

const texts = (args: Arg[]): string[] => args.map(({ text }) => text);

/** The file names that a path glob can match, as fnmatch patterns. */
function namesMatching(glob: string): string[] {
  const name = baseName(glob);
  const [, before, choices, after] = /^([^{}]*)\{([^{}]*)\}([^{}]*)$/.exec(name) ?? [];
  if (choices !== undefined) return choices.split(',').map((choice) => `${before}${choice}${after}`);
  return /[{}]/.test(name) ? ['*'] : [name];
}
