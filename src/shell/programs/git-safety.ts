import { type Arg, spell } from '../arg.ts';
import { type Parsed, parseOptions, type Syntax } from '../options.ts';
import type { Effects } from '../part.ts';

/** Options that make git run a program of the caller's choosing. */
const INJECTING = '--upload-pack --receive-pack --exec';
const INJECTING_IN: Record<string, string> = {
  clone: '-cu --config --template',
  init: '--template',
  rebase: '-x',
  difftool: '-x --extcmd',
  grep: '-O --open-files-in-pager',
};

/** The same, as variables. */
const INJECTING_SETTING = /^GIT_(CONFIG_(COUNT|PARAMETERS)|EXEC_PATH|SSH(_COMMAND)?|PROXY_COMMAND|EXTERNAL_DIFF)=./;

/** Subcommands whose purpose is to run another program. */
const RUNS_PROGRAMS =
  /^(bisect run|submodule (--?\w+ )*foreach|filter-branch|hook run|for-each-repo|credential\S*)( |$)/;

/** Enough of each subcommand's syntax that a message is never taken for an option. */
const VALUES: Record<string, string> = {
  commit: '-CcFmt --author --date --file --message --trailer',
  merge: '-FmsX --file --message',
  push: '-o --push-option --repo',
  clean: '-e --exclude',
  tag: '-Fmu --file --message',
  stash: '-m --message',
  notes: '-Fm --message',
  clone: '-bo --branch --origin',
  grep: '-e',
  log: '-GS --grep',
};

const FORCE = '-f --force --force-with-lease --mirror';
const FLAGS = `${FORCE} --all --amend --branches --delete --dry-run --hard --no-verify --prune`;

const FLAGGED: { subcommand: string; when: (parsed: Parsed) => boolean; warning: string }[] = [
  { subcommand: 'reset', when: ({ has }) => has('--hard'), warning: 'a hard reset discards uncommitted changes' },
  { subcommand: 'push', when: forces, warning: "a force push overwrites the remote's history" },
  { subcommand: 'push', when: deletes, warning: 'it deletes a remote branch' },
  {
    subcommand: 'commit',
    when: ({ has }) => has('--amend'),
    warning: 'amending rewrites a commit that may have been pushed',
  },
  { subcommand: 'clean', when: ({ has }) => has('-f --force'), warning: 'cleaning deletes untracked files' },
  {
    subcommand: 'branch',
    when: ({ has }) => has('-D') || (has('-d --delete') && has('-f --force')),
    warning: 'it deletes a branch that may not be merged',
  },
  { subcommand: 'commit', when: ({ has }) => has('-n') && !has('--no-verify'), warning: 'it skips hooks' },
  { subcommand: '*', when: ({ has }) => has('--no-verify'), warning: 'it skips hooks' },
];

/** What is never allowed and what a plan must spell out, judged on the words as git receives them. */
export function gitSafety(own: Parsed, subcommand: string, args: Arg[], env: Arg[]): Effects {
  const injecting = `${INJECTING} ${lookUp(INJECTING_IN, subcommand)}`;
  const syntax: Syntax = {
    flags: `${FLAGS} ${injecting}`,
    values: lookUp(VALUES, subcommand),
    optional: subcommand === 'commit' ? '-Su' : '',
  };
  const parsed = parseOptions(args, syntax);
  const injects = own.has('-c --config-env') || own.values('--exec-path').length > 0 || parsed.has(injecting);
  const helper = parsed.operands.some(({ text }) => text.startsWith('ext::'));
  const setting = env.some(({ text }) => INJECTING_SETTING.test(text));
  if (injects || helper || setting || RUNS_PROGRAMS.test(`${subcommand} ${spell(args)}`)) {
    return { changes: 'runs another program', blocked: 'can make git run arbitrary commands' };
  }
  if (/^(send-pack|http-push)$/.test(subcommand)) {
    return { blocked: 'pushes without the checks that `git push` gets. Use that instead' };
  }
  if (subcommand === 'push' && overwritesMain(parsed)) {
    return { blocked: 'could force-push to or delete main or master. Name another branch to push to' };
  }
  const flagged = FLAGGED.filter(
    (row) =>
      [subcommand, '*'].includes(row.subcommand) && (row.when(parsed) || (parsed.doubt && row.subcommand !== '*')),
  );
  return { flagged: [...new Set(flagged.map(({ warning }) => warning))] };
}

const lookUp = (table: Record<string, string>, key: string): string =>
  Object.hasOwn(table, key) ? (table[key] as string) : '';

const refspecs = ({ operands }: Parsed): string[] => operands.map(({ text }) => text);

function forces(parsed: Parsed): boolean {
  return parsed.has(FORCE) || refspecs(parsed).some((refspec) => refspec.startsWith('+'));
}

function deletes(parsed: Parsed): boolean {
  return parsed.has('-d --delete --prune') || refspecs(parsed).some((refspec) => /^\+?:./.test(refspec));
}

function overwritesMain(parsed: Parsed): boolean {
  const forced = parsed.has(`${FORCE} -d --delete`) || parsed.doubt !== undefined;
  const specs = parsed.operands.slice(1);
  // With no refspec, or with HEAD, the branch is whichever is checked out, and that may be main.
  if (forced && (specs.length === 0 || parsed.has('--all --branches --mirror'))) return true;
  return specs.some(({ text, unknown }) => {
    const destination = text
      .replace(/^\+/, '')
      .replace(/^.*:/, '')
      .replace(/^(refs\/)?heads\//, '');
    return (
      (forced || /^(\+|:.)/.test(text)) && (unknown !== undefined || /^(main|master|HEAD|@|)$|\*/.test(destination))
    );
  });
}
