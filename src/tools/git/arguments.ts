// The gate says whether a git command may run. This says whether the runner will run it outside the sandbox:
// not if it could start a program, read a file that is not the repository's, or talk to an address of its own.

/** The commands, each with the letters of its short options that name a program or a file. */
const WRITERS = new Map(
  Object.entries({
    add: '',
    branch: '',
    checkout: '',
    'cherry-pick': '',
    clean: '',
    commit: 'Ft',
    fetch: '',
    merge: 'F',
    mv: '',
    pull: '',
    push: '',
    rebase: 'x',
    reset: '',
    restore: '',
    revert: '',
    rm: '',
    stash: '',
    switch: '',
    tag: 'F',
  }),
);

const REFUSED_OPTIONS = [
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
];

/** What may stand before a remote's name: with any other option, the next word could be that option's value. */
const SWITCH =
  /^(-[fudpqvn]+|--(force(-with-lease)?|set-upstream|delete|all|tags|prune|rebase|ff-only|no-[\w-]+|[\w-]+=.*))$/;

export function refusalOf([command = '', ...rest]: string[], remotes: string[]): string | undefined {
  const letters = WRITERS.get(command);
  if (letters === undefined) {
    return `git_safe runs commands that only read, and: ${[...WRITERS.keys()].join(', ')}. Start args with one.`;
  }
  // Git takes any unambiguous start of a long option, and short ones in a bundle, up to the text of -m.
  const refused = rest.find((arg) =>
    arg.startsWith('--')
      ? arg.length > 2 && REFUSED_OPTIONS.some((option) => option.startsWith(arg.split('=')[0] ?? ''))
      : [...letters].some((letter) => arg.match(/^-[^m\s]*/)?.[0].includes(letter)),
  );
  if (refused) return `${refused} would make git run a program or use another file. Leave it out.`;

  const remote = ['fetch', 'pull', 'push'].includes(command) ? rest.find((arg) => !SWITCH.test(arg)) : undefined;
  if (remote === undefined || remotes.includes(remote)) return undefined;
  return `git ${command} takes the name of a remote first, not ${remote}. The remotes are: ${remotes.join(', ') || 'none'}.`;
}
