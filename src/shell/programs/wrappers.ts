import { ANYTHING, type Arg, GAP } from '../arg.ts';
import { type Parsed, parseOptions } from '../options.ts';
import { type Behaviour, merge, type Program, touch } from '../part.ts';
import { substitute } from './find.ts';
import { fromSpec, type ProgramSpec, type Table } from './spec.ts';

/** A wrapper that adds nothing to its command, which follows `own` operands of the wrapper's. */
const wraps = (spec: ProgramSpec, own = 0): ProgramSpec => ({
  operands: 'text',
  strict: true,
  ordered: true,
  more: ({ operands }) => ({
    changes: operands.slice(0, own).some(({ loose }) => loose) ? 'has a word that may shift its command' : undefined,
    runs: [{ args: operands.slice(own) }],
  }),
  ...spec,
});

/** A wrapper that is more than its command. The command still counts, for the floor and the policy's denials. */
const alters = (changes: string, values = '', own = 0): ProgramSpec => ({
  operands: 'text',
  ordered: true,
  values,
  more: ({ operands }) => merge({ changes }, withSettings(operands.slice(own))),
});

/** One that may be there to hold its command back, so an entry for the two does not cover the command alone. */
const confines =
  (changes: string, values: string, own = 0): Program =>
  (args, input) => {
    const behaviour = fromSpec(alters(changes, values, own))(args, input);
    return { ...behaviour, runs: behaviour.runs?.map((inner) => ({ ...inner, confined: true })) };
  };

const joined = (args: Arg[]): Arg => ({
  text: args.map(({ text }) => text).join(' '),
  unknown: args.some(({ unknown }) => unknown) ? 'any' : undefined,
});

const runsText = (changes: string, args: Arg[]): Behaviour => ({ changes, runs: [{ args: [], script: joined(args) }] });

/** Programs that run other commands. */
export const WRAPPERS: Table = {
  timeout: wraps({ flags: '-v --foreground --preserve-status --verbose', values: '-ks --kill-after --signal' }, 1),
  nice: wraps({ flags: '-0123456789', values: '-n --adjustment' }),
  stdbuf: wraps({ values: '-eio --error --input --output' }),
  time: wraps({
    flags: '-apqv --append --portability --quiet --verbose',
    values: '-f --format',
    writes: '-o --output',
  }),
  builtin: wraps({}),
  command: wraps({ flags: '-pvV', more: (parsed) => (parsed.has('-vV') ? {} : { runs: [{ args: parsed.operands }] }) }),
  env: wraps({
    flags: '-0i --ignore-environment --null',
    values: '-CSu --chdir --split-string --unset',
    more: (parsed) => {
      if (parsed.has('-S --split-string'))
        return runsText('splits a string into a command', [...parsed.values('-S --split-string'), ...parsed.operands]);
      const cwd = parsed.values('-C --chdir').slice(-1);
      // The runner's own settings keep git and the pagers from running other programs.
      const changes = parsed.has('-iu --ignore-environment --unset')
        ? 'removes settings from the environment'
        : undefined;
      return merge({ changes, reads: touch(cwd, 'name') }, withSettings(parsed.operands, cwd[0]));
    },
  }),
  xargs: wraps({
    flags: '-0rtx --exit --no-run-if-empty --null --verbose',
    values: '-dEILnPs --delimiter --max-args --max-chars --max-procs',
    optional: '-eil --eof --max-lines --replace',
    reads: '-a --arg-file',
    more: xargs,
  }),
  bash: shell,
  // These would read some of bash's syntax differently, and have some of their own.
  'sh dash': unless(/\$['"]|&>|\[\[|\{[^\s{}]*(,|\.\.)/),
  'zsh ksh': unless(/[^\w\s./&|;'"-]/),

  'sudo doas pkexec': confines('runs as another user', '-CDghpRTuU --user --group'),
  'nohup setsid busybox exec': alters('changes how its command runs', '-a'),
  'ionice strace ltrace unshare': confines('changes how its command runs', '-cenop'),
  'chroot flock taskset chrt': confines('changes how its command runs', '-w', 1),
  'npx bunx uvx': alters('runs a package', '-p --package --from --with'),
  'pnpm yarn uv poetry pipenv pdm bundle': ([verb, ...rest], input) =>
    /^(exec|dlx|run)$/.test(verb?.text ?? '')
      ? fromSpec(alters('runs project code'))(rest, input)
      : { changes: 'runs project code' },
  eval: (args) => runsText('runs text as a command', args),
  trap: (args) => runsText('runs text as a command', args.filter(({ text }) => text !== '--').slice(0, 1)),
  watch: {
    operands: 'text',
    ordered: true,
    values: '-n --interval',
    more: ({ operands }) => runsText('never ends', operands),
  },
  'su runuser script': {
    operands: 'text',
    values: '-c --command',
    more: (parsed) => runsText('starts another shell', parsed.values('-c --command')),
  },
};

function unless(foreign: RegExp): Program {
  return (args, input) =>
    merge(
      shell(args, input),
      args.some(({ text }) => foreign.test(text)) ? { changes: 'has syntax that differs between shells' } : {},
    );
}

function withSettings(words: Arg[], cwd?: Arg): Behaviour {
  const start = words.findIndex(({ text, loose }) => loose || !/^[^\0=]+=/.test(text));
  return start < 0 ? {} : { runs: [{ env: words.slice(0, start), args: words.slice(start), cwd }] };
}

function xargs(parsed: Parsed, input: Arg | undefined): Behaviour {
  const command = parsed.operands.length > 0 ? parsed.operands : [{ text: 'echo' }];
  const wholeNames =
    !parsed.has('-a --arg-file') && parsed.values('-d --delimiter').every(({ text }) => /^(\\n|\n)$/.test(text));
  const item = wholeNames && input?.listing ? input : ANYTHING;
  if (parsed.has('-Ii --replace')) {
    const placeholder = parsed.values('-Ii --replace').at(-1) ?? { text: '{}' };
    const args = command.map((word) => substitute(word, placeholder.text, { ...item, loose: false }));
    // A later `-L` or `-n` cancels the placeholder, and the input is appended after all.
    const unsure = placeholder.unknown || parsed.has('-Lln --max-args --max-lines');
    return {
      runs: [{ args: unsure ? [...args, { ...item, loose: true }] : args, noInput: true }],
      changes: placeholder.unknown && 'has an unknown placeholder',
    };
  }
  const plain = parsed.given.length === 0 && input && !input.unknown && !/['"\\]/.test(input.text);
  const items = plain ? (input.text.match(/[^ \t\n]+/g) ?? []).map((text) => ({ text })) : [{ ...item, loose: true }];
  return { runs: [{ args: [...command, ...items], noInput: true }] };
}

function shell(args: Arg[], input: Arg | undefined): Behaviour {
  const parsed = parseOptions(args, {
    strict: true,
    ordered: true,
    flags: '-celnuvx --login --noprofile --norc',
    values: '-o',
  });
  const [first, ...rest] = parsed.operands;
  const odd =
    parsed.values('-o').some(({ text }) => !/^(pipefail|errexit|nounset)$/.test(text)) ||
    /^[+-]/.test(first?.text ?? '');
  const changes = parsed.doubt ?? (odd ? 'changes how the shell behaves' : undefined);
  if (parsed.has('-c')) return { changes, runs: first ? [{ script: first, args: rest }] : [] };
  if (parsed.has('-n') && !changes) return { reads: touch(first ? [first] : [], 'file') };
  const script = !first && input && input.text !== GAP ? input : undefined;
  return { changes: 'runs a script', runs: script ? [{ script, args: [], noInput: true }] : [] };
}
