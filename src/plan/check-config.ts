import { posix } from 'node:path';
import { scriptsOf } from './risks.ts';

/** Files that only configure tests, linters and type checkers. */
const CONFIG_FILE =
  /^((jest|vitest|playwright|cypress|eslint|ava|karma)\.(config|conf|workspace|setup)\.\w+|\.(mocharc|eslintrc|nycrc|c8rc|golangci)(\.\w+)?|\.eslintignore|tsconfig(\.\w+)?\.json|biome\.jsonc?|conftest\.py|noxfile\.py|(pytest|tox|mypy)\.ini|\.coveragerc|\.flake8|\.?(ruff|clippy|nextest)\.toml|checkstyle\.xml|junit-platform\.properties)$/;

/** In files that serve other ends too, the lines that bear on checks. */
const CONFIG_LINES: [RegExp, RegExp][] = [
  [/^package\.json$/, /^\s*"((pre|post)?(test|lint|check|typecheck)([:-][\w:-]+)?|test[A-Z]\w+|coverage[A-Z]\w+)"\s*:/],
  [
    /^(pyproject\.toml|setup\.cfg)$/,
    /pytest[.\]]|\b(addopts|testpaths|python_files|norecursedirs|filterwarnings|fail_under|ignore_errors)\b/,
  ],
  [/^Cargo\.toml$/, /^\s*(\[\[test\]\]|\[lints|(auto|doc)?tests?\s*=|harness\s*=)/],
  [/^pom\.xml$/, /<(skip\w*|maven\.test\.\w+|testFailureIgnore|excludes?|excludedGroups|testSourceDirectory)>/],
  [
    /^build\.gradle(\.kts)?$/,
    /\b(ignoreFailures|exclude(Tags|TestsMatching)|enabled\s*=\s*false|onlyIf)\b|\btest\s*\{/,
  ],
];

const RUNNERS: [RegExp, string[]][] = [
  [/^make$/, ['Makefile']],
  [/^just$/, ['justfile']],
];

/** Whether a file's hunks change what the checks run, or how strictly. */
export function changesChecks(path: string, hunks: string[][], checks: string[]): boolean {
  if (checks.length === 0) return false;
  const name = posix.basename(path);
  if (CONFIG_FILE.test(name) || checks.some((check) => scriptsOf(check, RUNNERS).includes(path))) return true;

  const pattern = CONFIG_LINES.find(([file]) => file.test(name))?.[1];
  const scripts = name === 'package.json' ? checks.flatMap((check) => check.match(/(?<=\brun )[\w:-]+/g) ?? []) : [];
  const marked = (mark: string): string[] =>
    hunks
      .flat()
      .flatMap((line) => (line.startsWith(mark) ? line.slice(1).trim().replace(/,$/, '') : []))
      .filter((line) => pattern?.test(line) || scripts.some((script) => line.startsWith(`"${script}"`)));
  // A line that only gained a comma is on both sides.
  return marked('+').sort().join('\n') !== marked('-').sort().join('\n');
}
