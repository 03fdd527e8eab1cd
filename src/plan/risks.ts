import { posix } from 'node:path';
import { NOWHERE, partsOfEntry } from '../gate/entries.ts';
import { coversPath, planGlob, shorten } from '../gate/globs.ts';
import { publishes } from '../gate/patterns.ts';
import type { Part } from '../shell/part.ts';
import { type OpenReach, reachOf } from './open-entries.ts';
import type { Scope } from './plan.ts';

const TESTS = /(^|\/)(tests?|specs?|__tests__|testdata|conftest\.py)(\/|$)|[._](test|spec)\.|(^|\/)test_|Tests?\.\w+$/;
const CI_FILES =
  /^\.(github|circleci|buildkite|gitea|forgejo|ci)\/|(^|\/)(\.gitlab-ci\.yml|Jenkinsfile|azure-pipelines\.yml|\.travis\.yml)$/;

/** Files that decide what a program runs. */
const RECIPES: [RegExp, string[]][] = [
  [/^(npm|npx|pnpm|yarn|bun)$/, ['package.json', '.npmrc']],
  [/^make$/, ['Makefile']],
  [/^just$/, ['justfile']],
  [/^cargo$/, ['Cargo.toml', 'build.rs']],
  [/^(pytest|tox|uv|poetry|pip3?)$/, ['pyproject.toml', 'setup.py', 'tox.ini', 'conftest.py']],
  [/^mvnw?$/, ['pom.xml']],
  [/^gradlew?$/, ['build.gradle', 'build.gradle.kts']],
];

const publishesPackage = (part: Part): boolean => publishes(part) && part.words[0]?.text !== 'git';

/** What a reviewer should look at first, worked out from the plan's scope and not from what the model says of it. */
export function risksOf({ commands, paths, hosts, tools }: Scope, checks: string[]): string[] {
  const note = (lead: string, items: string[]): string[] =>
    items.length > 0 ? [`${lead}: ${[...new Set(items)].join(', ')}`] : [];
  const partsOf = (entry: string): ReturnType<typeof partsOfEntry> => partsOfEntry(entry, NOWHERE);
  const matching = (pattern: RegExp): string[] => paths.filter((path) => pattern.test(planGlob(path)));
  const open = (reach: OpenReach): string[] => commands.filter((entry) => reachOf(entry) === reach);
  return [
    ...note('It may edit tests', matching(TESTS)),
    ...note('It may edit CI files', matching(CI_FILES)),
    ...note(
      'It may edit a script that it also runs',
      [...commands, ...checks].flatMap((entry) => scriptsOf(entry)).filter((file) => coversPath(paths, file)),
    ),
    ...note('It has broad globs', matching(/^\*\*|^\*$|^[^/]+\/\*\*(\/\*)?$/)),
    ...note('A final `*` means any arguments, not a glob, so it may change any file with', open('files')),
    ...note('It may run any code with', open('code')),
    ...note('It may add any arguments to', open('arguments')),
    ...note(
      'It publishes a package',
      commands.filter((entry) => partsOf(entry).some(publishesPackage)),
    ),
    ...note('It uses the network', hosts),
    ...note('It uses tools that act outside the repository', tools),
    ...commands.flatMap((entry) =>
      note(
        `It runs a risky git operation, ${entry}`,
        partsOf(entry).flatMap((part) => part.flagged ?? []),
      ),
    ),
  ];
}

/** The files that a command runs, or takes its instructions from, relative to the workspace. */
export function scriptsOf(entry: string, recipeFiles = RECIPES): string[] {
  return partsOfEntry(entry, NOWHERE).flatMap(({ kind, changes, writes, words, cwd = NOWHERE.workspace }) => {
    const [program = '', ...args] = words.map(({ text }) => text);
    if (kind !== 'command' || !changes || writes?.length || program === 'git') return [];
    const recipes = recipeFiles.find(([pattern]) => pattern.test(program.replace(/^.*\//, '')))?.[1] ?? [];
    const interpreted = /^(bash|sh|source|\.|node|tsx|deno|python[\d.]*|ruby|perl|php)$/.test(program)
      ? args.filter((word) => /^[^-].*[./]/.test(word))
      : [];
    const files = [...(program.includes('/') ? [program] : []), ...interpreted, ...recipes];
    return files.map((file) => shorten(posix.resolve(cwd, file), NOWHERE.workspace));
  });
}
