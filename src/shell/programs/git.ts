import { ANYTHING, type Arg, HERE, mayBeOption } from '../arg.ts';
import { type Parsed, parseOptions } from '../options.ts';
import { type Behaviour, merge, type Program, type Touch, touch, writing } from '../part.ts';
import { report } from './git-report.ts';
import { gitSafety } from './git-safety.ts';
import { fromSpec, type ProgramSpec } from './spec.ts';

const WRITES: Behaviour = { changes: 'changes the repository or uses the network' };
const SHOWS_CONFIG: Behaviour = { showsGitConfig: true };

/** Subcommands that have no form which changes the repository. */
const REPORTS =
  `annotate blame cat-file check-attr check-ignore check-ref-format cherry count-objects describe diff diff-files
  diff-index diff-tree for-each-ref grep log ls-files ls-tree merge-base name-rev range-diff rev-list rev-parse shortlog
  show show-branch show-ref status version whatchanged`.split(/\s+/);

const REF_FILTERS = '--contains --no-contains --merged --no-merged --points-at';

/** Lists when it is told to, or has no operands. */
const lister = (flags: string, lists: string): Program =>
  fromSpec({
    operands: 'text',
    strict: true,
    flags: `${flags} ${lists} ${REF_FILTERS} --color --no-color --column --no-column --ignore-case --omit-empty`,
    values: '--format --sort',
    more: (parsed) => (parsed.operands.length === 0 || parsed.has(`${lists} ${REF_FILTERS}`) ? {} : WRITES),
  });

/** Reads only with one of these verbs first, where the empty one is no verb at all. */
const withVerb =
  (...verbs: string[]): Program =>
  ([verb, ...rest]) =>
    verbs.includes(verb?.text ?? '') ? report('', rest) : WRITES;

const CONFIG: ProgramSpec = {
  operands: 'text',
  strict: true,
  flags: `-lz --all --bool --get --get-all --get-regexp --global --includes --int --list --local --name-only --null
    --show-origin --show-scope --system --worktree`,
  values: '--default --type',
  reads: '-f --file',
  more: (parsed) => {
    const words = parsed.operands.map(({ text }) => text);
    const gets = parsed.has('-l --list --get --get-all --get-regexp') || /^(get|list)$/.test(words[0] ?? '');
    if (!gets && !(words.length === 1 && /^\w+\./.test(words[0] ?? '') && !parsed.operands[0]?.loose))
      return configures(words);
    const harmless =
      !parsed.has('--get-regexp') &&
      /^(user|core|branch|init|pull|push)\.[\w./-]+$/.test(words.at(-1) ?? '') &&
      words.length === 1;
    return harmless ? {} : SHOWS_CONFIG;
  },
};

/** A subcommand that writes, with the files that it is told to write. */
const writer = (spec: ProgramSpec, targets: (operands: Arg[]) => Arg[] = () => []): Program =>
  fromSpec({ operands: 'text', ...spec, more: ({ operands }) => merge(WRITES, writing(targets(operands))) });

/** Subcommands that read in some forms and write in others, or that name files. */
const MIXED = new Map<string, Program>([
  ['branch', lister('-aiqrv --abbrev --all --no-abbrev --remotes --show-current --verbose', '-l --list')],
  ['tag', lister('-i0123456789', '-ln --list')],
  ['config', fromSpec(CONFIG)],
  ['remote', remote],
  ['add', writer({ operands: 'files' })],
  ['commit', writer({ values: '-Ccm --message', reads: '-Ft --file --template' })],
  ['rm', writer({}, (paths) => paths)],
  ['mv', writer({}, (paths) => paths)],
  ['restore', writer({ values: '-s --source' }, (paths) => paths)],
  ['init', writer({ values: '-b --initial-branch' }, (paths) => paths)],
  ['clone', writer({ values: '-bo --branch --depth --origin' }, (words) => words.slice(1))],
  ['archive', writer({ writes: '-o --output' })],
  ['format-patch', writer({ writes: '-o --output --output-directory' })],
  ['stash', withVerb('list', 'show')],
  ['worktree', withVerb('list')],
  ['notes', withVerb('', 'list', 'show')],
  ['submodule', withVerb('', 'status')],
  ['sparse-checkout', withVerb('list')],
  [
    'reflog',
    (args) =>
      args.some(({ text, unknown }) => unknown || /^(expire|delete|drop|write)$/.test(text))
        ? WRITES
        : report('', args),
  ],
  [
    'symbolic-ref',
    fromSpec({
      operands: 'text',
      strict: true,
      flags: '-q --quiet --short',
      more: ({ operands }) => (operands.length === 1 && !operands[0]?.loose ? {} : WRITES),
    }),
  ],
  ['hash-object', fromSpec({ operands: 'files', strict: true, flags: '--stdin --no-filters', values: '-t' })],
  [
    'apply',
    fromSpec({
      operands: 'files',
      strict: true,
      flags: '-Rv --check --numstat --reverse --stat --summary --verbose',
      values: '-p',
      more: (parsed) => (parsed.has('--check --numstat --stat --summary') ? {} : WRITES),
    }),
  ],
]);

/** Splits git's own options from its subcommand and that one's words. */
export function splitGit(args: Arg[]): Parsed {
  return parseOptions(args, {
    strict: true,
    ordered: true,
    flags: '-Pv --literal-pathspecs --no-optional-locks --no-pager --no-replace-objects --version',
    values: '-Cc --config-env --git-dir --namespace --work-tree',
    optional: '--exec-path',
  });
}

export function git(args: Arg[], _input: Arg | undefined, env: Arg[] = []): Behaviour {
  const own = splitGit(args);
  const [subcommand, ...rest] = own.operands;
  const name = subcommand?.text ?? 'version';
  const behaviour = merge(
    REPORTS.includes(name) ? report(name, rest) : (MIXED.get(name)?.(rest, undefined) ?? WRITES),
    {
      changes: own.has('-c --config-env --exec-path --git-dir --namespace --work-tree')
        ? 'reconfigures git'
        : own.doubt,
    },
    gitSafety(own, name, rest, env),
  );
  const folders = own.values('-C');
  if (folders.length === 0) return behaviour;
  const move = (one: Touch): Touch => ({
    ...one,
    arg: one.fromTop ? one.arg : folders.reduceRight((path, folder) => within(folder, path), one.arg),
  });
  return {
    ...behaviour,
    prints: undefined,
    reads: [...touch([HERE], 'name'), ...(behaviour.reads ?? [])].map(move),
    writes: behaviour.writes?.map(move),
  };
}

/** Most settings can name a program that git would then run, outside the sandbox. */
function configures(words: string[]): Behaviour {
  const identity = /^user\.(name|email)$/.test(words[words[0] === 'set' ? 1 : 0] ?? '');
  return identity
    ? WRITES
    : { ...WRITES, blocked: "changes git's configuration, which can make it run arbitrary commands" };
}

function within(folder: Arg, path: Arg): Arg {
  if (path.text.startsWith('/')) return path;
  return folder.unknown || path.unknown ? ANYTHING : { text: `${folder.text}/${path.text}` };
}

function remote(args: Arg[]): Behaviour {
  const line = args.map(({ text }) => text).join(' ');
  if (args.some(mayBeOption) || !/^(-v|--verbose|get-url( .*)?|show|show -n .*)?$/s.test(line)) return WRITES;
  return line === '' ? {} : SHOWS_CONFIG;
}
