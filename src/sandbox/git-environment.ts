import type { Git } from '../git/git.ts';
import type { Variables } from './environment.ts';
import type { ShellOptions } from './shell.ts';

type Setting = [key: string, value: string];

/** An external diff cannot be unset from outside, only replaced. */
const PLAIN_DIFF = 'plain() { diff -u -L "a/$1" -L "b/$1" "$2" "$5"; return 0; }; plain';

/** The settings that name a program for `git status`, `log` or `diff` to start, and a harmless value for each. */
const HELPERS: [key: RegExp, value: string][] = [
  [/^filter\..+\.(clean|smudge|process)$/, ''],
  [/^filter\..+\.required$/, 'false'],
  [/^diff\..+\.textconv$/, 'cat'],
  [/^diff\..+\.cachetextconv$/, 'false'],
  [/^diff\.(external|.+\.command)$/, PLAIN_DIFF],
  [/^log\.showsignature$/, 'false'],
];

/** A bare repository can lie among a project's files, with settings of its own that name a program. */
const NO_STRAY_REPOSITORY: Setting = ['safe.bareRepository', 'explicit'];

/**
 * The variables that keep git from leaving a daemon behind and, in plan mode, from writing or starting helpers.
 * `reading` is for a command that may only read. Others may use a bare repository, as many test suites do.
 */
export async function gitEnvironment(
  { access, level }: ShellOptions,
  git: Git,
): Promise<{ reading: Variables; working: Variables }> {
  const settings: Setting[] = [['core.fsmonitor', 'false']];
  if (access === 'read') {
    settings.push(NO_STRAY_REPOSITORY, ['core.hooksPath', '/dev/null']);
    // `git diff` rewrites the index in spite of GIT_OPTIONAL_LOCKS, where it can.
    if (level === 'none') settings.push(['diff.autoRefreshIndex', 'false']);
    for (const key of (await git.try(['config', '--list', '--name-only', '-z']))?.split('\0') ?? []) {
      const helper = HELPERS.find(([pattern]) => pattern.test(key));
      if (helper) settings.push([key, helper[1]]);
    }
  }
  return { reading: asVariables([...settings, NO_STRAY_REPOSITORY]), working: asVariables(settings) };
}

function asVariables(settings: Setting[]): Variables {
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(settings.length)],
    ...settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ]);
}
