import { posix } from 'node:path';
import { parsePatch, type StructuredPatch } from 'diff';
import { someOf } from '../core/wording.ts';
import { changesChecks } from './check-config.ts';
import { addedDependencies } from './dependencies.ts';

interface FileDiff extends Omit<StructuredPatch, 'hunks'> {
  path: string;
  before: string;
  /** Each hunk's lines, with their marks. */
  hunks: string[][];
  added: string[];
  removed: string[];
}

const TEST_FILE =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|__mocks__|testdata|conftest\.py|tests?\.\w+)(\/|$)|[._-](test|spec)(-d)?\.[^/]+$|(^|\/)test_[^/]*$|(Tests?|[a-z]IT)\.(java|kt|scala|groovy|cs|php|swift)$/;

/** A test, or data that only tests use. */
export const isTestFile = (path: string): boolean => TEST_FILE.test(path);

/** The line that starts a test, in JavaScript, Python, Go, Rust or Java. */
const TEST =
  /^\s*((?:[xf]?it|x?test)(\.\w+)*\s*[(`]|(async\s+)?def\s+test|func\s+(Test|Fuzz|Example)|#\[(\w+::)?(rs)?test\b|@(Parameterized|Repeated)?Test\b)/;
const SKIP =
  /^\s*((it|test|describe|suite|context|t|this)(\.\w+)*\.(skip|skipIf|only|todo|fails|failing|fixme)\b|(xit|xtest|xdescribe|fit|fdescribe)\s*\(?['"`]|(@|pytestmark\s*=\s*)(pytest\.mark\.(skip|xfail)|unittest\.(skip|expectedFailure)|skip)|pytest\.(skip|xfail)\(|self\.skipTest\(|[tb]\.Skip(f|Now)?\(|\/\/go:build ignore|#\[ignore\b|@(Disabled|Ignore)\b|(it|test)\(.*\{\s*skip:)/;
const ASSERTION =
  /\b([aA]ssert\w*|expect|should|require\.\w+|pytest\.raises|t\.((Error|Fatal)f?|is|not|true|false|ok|throws\w*|\w*[eE]qual)|fail)\s*[.(!]|^\s*assert\w*\s/;
/** A value that a test compares with: one named so, or a row of a table of cases. */
const EXPECTATION = /^\s*((const|let|var)\s+)?(want|expected)\w*\s*[:=]|^\s*\{.*\},$/;
const CONDITION = /^\s*(\}\s*else\s+)?if\b/;
const CODE_FILE = /\.([cm]?[jt]sx?|py|go|rs|java|kt|scala|groovy|cs|php|swift|rb|exs|c|cc|cpp|sh|bats)$/;
const TEST_DATA = /(^|\/)(testdata|fixtures?|__fixtures__|__mocks__)\//;
const PREAMBLE = /^\s*(import\b|from\s|use\s|package\s|\/\/|\/?\*|#\s)|\brequire\(/;

/** Only this much of a line is judged, which bounds the time that a minified file takes. */
const LONGEST_LINE = 500;
const MOST_WRAPPED = 8;

const count = (lines: string[], pattern: RegExp): number => lines.filter((line) => pattern.test(line)).length;

/** How many more brackets a line opens than it closes, outside strings. */
function depthOf(line: string): number {
  const bare = line.replace(/"[^"]*"|'[^']*'/g, '');
  return bare.split(/[([{]/).length - bare.split(/[)\]}]/).length;
}

/** Without spacing and quote style, so that reformatted code is still the same code. */
const essence = (text: string): string =>
  text
    .replace(/\s+/g, '')
    .replace(/["`]/g, "'")
    .replace(/,(?=[)\]}]|$)|;/g, '');

/** Whether a removed line is among the added ones, as it was or wrapped over several lines. */
function keptIn(added: string[]): (line: string) => boolean {
  const kept = new Set(added.map(essence));
  for (const [at, line] of added.entries()) {
    if (!ASSERTION.test(line)) continue;
    let joined = line;
    for (const next of added.slice(at + 1, at + MOST_WRAPPED)) {
      joined += next;
      kept.add(essence(joined));
    }
  }
  return (line) => kept.has(essence(line));
}

function fileDiffOf(patch: StructuredPatch): FileDiff {
  const [before = '', after = ''] = [patch.oldFileName, patch.newFileName].map((name) => name?.replace(/^[ab]\//, ''));
  const hunks = patch.hunks.map(({ lines }) => lines.map((line) => line.slice(0, LONGEST_LINE).trimEnd()));
  const marked = (mark: string): string[] =>
    hunks.flat().flatMap((line) => (line.startsWith(mark) ? line.slice(1) : []));
  return { ...patch, path: patch.isDelete ? before : after, before, hunks, added: marked('+'), removed: marked('-') };
}

/** Rust keeps unit tests in the file that they test. */
const holdsTests = ({ path, before }: FileDiff): boolean => [path, before].some(isTestFile) || path.endsWith('.rs');

/** The removed lines that an assertion is made of: its own, those in its brackets, and the condition that leads to it. */
function removedAssertions(hunk: string[]): string[] {
  const before = hunk.filter((line) => !line.startsWith('+'));
  let open = 0;
  return before.flatMap((marked, at) => {
    const line = marked.slice(1);
    const asserts = open > 0 || (ASSERTION.test(line) && !PREAMBLE.test(line));
    if (asserts) open = Math.max(0, open + depthOf(line));
    const guards = CONDITION.test(line) && ASSERTION.test(before[at + 1]?.slice(1) ?? '');
    return marked.startsWith('-') && (asserts || guards) ? line : [];
  });
}

function changedAssertions(file: FileDiff, isKept: (line: string) => boolean): boolean {
  if (file.isDelete || !holdsTests(file)) return false;
  if (/\.(snap|golden)$/.test(file.path)) return file.removed.length > 0;
  const expectations = isTestFile(file.path) ? file.removed.filter((line) => EXPECTATION.test(line)) : [];
  return [...file.hunks.flatMap(removedAssertions), ...expectations].some((line) => !isKept(line));
}

/** What a reviewer should know of a patch before reading it. Each is rare in an ordinary fix. */
export function diffRisks(patch: string, checks: string[]): string[] {
  // The parser knows git's short form of a binary change only.
  const files = parsePatch(patch.replaceAll('\nGIT binary patch\n', '\nBinary files differ\n'))
    .map(fileDiffOf)
    .filter(({ path }) => path !== '');
  const tests = files.filter(holdsTests);
  const note = (lead: string, items: string[]): string[] => (items.length > 0 ? [`${lead}: ${someOf(items)}`] : []);
  const where = (among: FileDiff[], holds: (file: FileDiff) => unknown): string[] =>
    among.filter(holds).map(({ path }) => path);

  // A test or an assertion that only moved, to another file too, is not lost.
  const isKept = keptIn(tests.flatMap(({ added }) => added));
  const lost = ({ added, removed }: FileDiff): number => count(removed, TEST) - count(added, TEST);
  const vanished = (line: string): boolean => TEST.test(line) && !isKept(line);
  const fewer = tests.reduce((sum, file) => sum + lost(file), 0) > 0;
  const deleted = where(tests, (file) => {
    if (file.isRename && isTestFile(file.before) && !isTestFile(file.path)) return true;
    // In a file where no test can be told, the file is the test.
    if (file.isDelete && lost(file) === 0 && CODE_FILE.test(file.path) && isTestFile(file.path))
      return !TEST_DATA.test(file.path) && file.removed.some((line) => line !== '' && !isKept(line));
    return lost(file) > 0 && (fewer || file.removed.some(vanished));
  });
  const becomes = (mode: string) => (file: FileDiff) => file.newMode === mode && file.oldMode !== mode;

  return [
    ...note('It deletes tests', deleted),
    ...note(
      'It skips tests',
      where(tests, ({ added, removed }) => count(added, SKIP) > count(removed, SKIP)),
    ),
    ...note(
      'It changes or removes existing assertions',
      where(tests, (file) => !deleted.includes(file.path) && changedAssertions(file, isKept)),
    ),
    ...note(
      'It changes how the checks run',
      where(files, (file) => changesChecks(file.path, file.hunks, checks)),
    ),
    ...files.flatMap((file) =>
      note(`It adds dependencies to ${file.path}`, addedDependencies(posix.basename(file.path), file.hunks)),
    ),
    ...note(
      'It has binary files, which the diff cannot show',
      where(files, ({ isBinary, isDelete }) => isBinary && !isDelete),
    ),
    ...note('It makes files executable', where(files, becomes('100755'))),
    ...note('It adds symlinks', where(files, becomes('120000'))),
  ];
}
