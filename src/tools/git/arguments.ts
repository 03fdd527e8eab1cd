// The gate says whether a git command may run. This says whether the runner will run it outside the sandbox:
// not if it could start a program, read a file that is not the repository's, or talk to an address of its own.

const WRITERS =
  'add branch checkout cherry-pick clean commit fetch merge mv pull push rebase reset restore revert rm stash switch tag'.split(
    ' ',
  );

const REFUSED_EVERYWHERE = [
  '--exec',
  '--upload-pack',
  '--receive-pack',
  '--repo',
  '--multiple',
  '--recurse-submodules',
  '--file',
  '--template',
  '--pathspec-from-file',
  '--output',
  '--help',
  '--no-dry-run',
];

/** Those of `clean` and `stash` reach ignored files, and so the run folder. */
const REFUSED_IN: Record<string, string[]> = {
  clean: ['-x', '-X', '-e', '--exclude'],
  commit: ['-F', '-t'],
  merge: ['-F'],
  rebase: ['-x'],
  stash: ['-a', '--all'],
  tag: ['-F'],
};

/** What may stand before a remote's name: with any other option, the next word could be that option's value. */
const SWITCH =
  /^(-[fudpqvn]+|--(force(-with-lease)?|set-upstream|delete|all|tags|prune|rebase|ff-only|no-[\w-]+|[\w-]+=.*))$/;

export function refusalOf([command = '', ...rest]: string[], remotes: string[]): string | undefined {
  if (!WRITERS.includes(command)) {
    return `git_safe runs commands that only read, and: ${WRITERS.join(', ')}. Start args with one.`;
  }
  const options = [...REFUSED_EVERYWHERE, ...(REFUSED_IN[command] ?? [])];
  const refused = rest.find((arg) => options.some((option) => spells(arg, option)));
  if (refused)
    return `${refused} could make git run a program or touch files that are not the project's. Leave it out.`;

  const remote = ['fetch', 'pull', 'push'].includes(command) ? rest.find((arg) => !SWITCH.test(arg)) : undefined;
  if (remote === undefined || remotes.includes(remote)) return undefined;
  return `git ${command} takes the name of a remote first, not ${remote}. The remotes are: ${remotes.join(', ') || 'none'}.`;
}

/** Git takes any start of a long option, and short ones in a bundle, up to the text of -m. */
function spells(arg: string, option: string): boolean {
  if (arg.startsWith('--')) return arg.length > 2 && option.startsWith(arg.replace(/=.*/s, ''));
  return /^-[^m\s]*/.exec(arg)?.[0].includes(option.slice(1), 1) ?? false;
}
