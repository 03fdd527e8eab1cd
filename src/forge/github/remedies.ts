export const WORKFLOW_FILES =
  'The default token cannot change `.github/workflows/`: set `github-token` to that of an App with the `workflows` ' +
  'permission, or to a personal token with the `workflow` scope.';

const REMEDIES: [RegExp, string][] = [
  [
    /not permitted to create or approve pull requests/i,
    'Turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General.',
  ],
  [/'origin' does not appear/, 'Add a remote named origin, or set `publish: none` in the task.'],
  [/refusing to allow .* workflow/i, WORKFLOW_FILES],
  [/protected branch|repository rule violations/i, "Let the token past the branch's rules, or use another branch."],
  [/non-fast-forward|fetch first|stale info/i, 'Somebody pushed to the branch at the same moment.'],
  [/\b401\b|Authentication failed|could not read Username/i, 'Check that the token is set and has not expired.'],
  [/^git push.*\b403\b/is, 'Give the job `contents: write`.'],
  [/\/actions\/runs\/.* 40[34]\b/, 'Give the job `actions: read`.'],
  [/\/pulls\b.* 403\b/, 'Give the job `pull-requests: write`.'],
  [/\/issues\b.* 403\b/, 'Give the job `issues: write` and `pull-requests: write`.'],
  [/\/issues\b.* 410\b/, "Turn on the repository's issues, or use `mode: plan` and `mode: act`, which need none."],
  [/\b404\b/, 'Check the name or number, and that the token can see the repository.'],
];

/** The next step after a refusal by the API or by the git remote. */
export const remedyFor = (said: string): string =>
  REMEDIES.find(([pattern]) => pattern.test(said))?.[1] ?? 'Check the address, the token and the network.';
