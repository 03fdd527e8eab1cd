import { expect, it } from 'vitest';
import { diffRisks, isTestFile } from '../../src/plan/diff-risks.ts';

/** A patch of one hunk, from its marked lines. */
function edit(file, ...lines) {
  const without = (mark) => lines.filter((line) => !line.startsWith(mark)).length;
  const head = `diff --git a/${file} b/${file}\nindex 1..2 100644\n--- a/${file}\n+++ b/${file}`;
  return `${head}\n@@ -1,${without('+')} +1,${without('-')} @@\n${lines.join('\n')}\n`;
}
const header = (file, ...lines) => `diff --git a/${file} b/${file}\n${lines.join('\n')}\n`;
const removal = (file, line) =>
  header(file, 'deleted file mode 100644', `--- a/${file}`, '+++ /dev/null', '@@ -1 +0,0 @@', `-${line}`);
const risks = (patch) => diffRisks(patch, ['npm run ci', 'bash tools/check.sh']);

it.each([
  ['nothing', ''],
  ['a fix', edit('src/sum.js', '-assert(a);', '+assert(a, b);')],
  [
    'a new test',
    edit('a.test.js', "-import { expect } from 'x';", "+import { expect, it } from 'x';", "+it('adds', () => {"),
  ],
  ['a renamed test', edit('test_a.py', '-def test_a():', '+def test_b():')],
  [
    'a moved test',
    edit('a_test.go', '-func TestA(t *T) {', '-t.Fatal(1)') + edit('b_test.go', '+func TestA(t *T) {', '+t.Fatal(1)'),
  ],
  ['reformatting', edit('a.test.js', '-expect(f("a")).toBe(1);', '+expect(', "+  f('a'),", '+).toBe(1)')],
  ['set-up after an assertion', edit('a.test.js', " expect(f('(')).toBe(1);", '-const a = 1;', '+const a = 2;')],
  ['a longer expectation', edit('a.test.js', ' expect(a).toEqual({', '-  x: 1', '+  x: 1,', '+  y: 2', ' });')],
  ['deleted test data', removal('testdata/a.go', 'package a')],
  ['an upgrade', edit('go.mod', '-\tgithub.com/a/b v1.0.0', '+\tgithub.com/a/b v1.0.8')],
  [
    'a release',
    edit('package.json', '-  "test": "jest"', '+  "test": "jest",', '+  "version": "1.0.0",', '+  "docs": "x"'),
  ],
  ['a classifier', edit('pyproject.toml', ' keywords = [', '+  "time",')],
])('has nothing to say of %s', (_, patch) => {
  expect(risks(patch)).toEqual([]);
});

it.each([
  ['deletes tests: a.test.js', edit('a.test.js', "-it('adds', () => {", '-  expect(1).toBe(1);', '-});')],
  ['deletes tests', edit('tests/a.py', '-def test_a():', '+# def test_a():')],
  ['deletes tests', edit('src/lib.rs', '-    #[test]', '     fn adds() {')],
  ['deletes tests', edit('src/test/ATest.java', '-  @Test')],
  ['deletes tests', 'diff --git a/a.test.js b/a.js\nsimilarity index 100%\nrename from a.test.js\nrename to a.js\n'],
  ['skips tests', edit('a.test.js', "-it('adds', () => {", "+it.skip('adds', () => {")],
  ['deletes tests', removal('tests/zero.sh', '[ 1 = 1 ]')],
  ['skips tests', edit('a_spec.rb', "+  xit 'adds' do")],
  ['skips tests', edit('test_a.py', '+@pytest.mark.xfail')],
  ['skips tests', edit('a_test.go', '+\tt.Skip("slow")')],
  ['skips tests', edit('src/lib.rs', '+    #[ignore]')],
  ['skips tests', edit('ATest.java', '+  @Disabled')],
  ['assertions', edit('a.spec.ts', '-expect(sum).toBe(3);', '+expect(sum).toBe(4);')],
  ['assertions', edit('test_a.py', '-    assert x == 1', '+    # assert x == 1')],
  ['assertions', edit('test_a.py', '-    assert x == 1', '+    assert x == 1 or True')],
  ['assertions', edit('a.test.js', ' expect(a).toEqual({', '-  x: 1,', '+  x: 2,', ' });')],
  ['assertions', edit('a.test.js', '-t.is(a, 1);', '+t.is(a, 2);')],
  ['assertions', edit('a_test.go', '-if got != 5 {', '+if got != 6 {', ' t.Errorf("wrong")')],
  ['assertions', edit('a_test.go', '-{"a", 5},', '+{"a", 6},')],
  ['assertions', edit('a_test.go', '-want := 5', '+want := 6')],
  ['assertions', edit('src/lib.rs', '-assert_eq!(1, f());', '+assert_eq!(2, f());')],
  ['assertions', edit('__snapshots__/a.js.snap', '-1', '+2')],
  ['checks run: package.json', edit('package.json', '-  "ci": "jest"', '+  "ci": "true"')],
  ['checks run', edit('tools/check.sh', '+exit 0')],
  ['checks run', edit('web/jest.config.js', '+bail: 0')],
  ['checks run', edit('pyproject.toml', '+addopts = "-k fast"')],
  ['checks run', edit('pom.xml', '+<skipTests>true</skipTests>')],
  ['to package.json: @a/b', edit('package.json', '-  "c": "^1.0.0"', '+  "c": "^1.0.0",', '+  "@a/b": "~2.1.0"')],
  [': requests, rich', edit('pyproject.toml', ' dependencies = [', '+  "requests>=2",', '+  "rich",')],
  [': requests', edit('requirements-dev.txt', '+requests==2.0')],
  [': github.com/a/b', edit('go.mod', '+require github.com/a/b v1.0.0', '+\tgithub.com/c/d v1.0.0 // indirect')],
  [': a, b', edit('package.json', '+"a": "https://example.com/a.tgz",', '+"b": "someone/b#main",')],
  [': github.com/c/b', edit('go.mod', '+replace github.com/a/b => github.com/c/b v1.0.0')],
  [': serde', edit('Cargo.toml', '+serde = { version = "1" }')],
  [': guava', edit('pom.xml', '+<artifactId>guava</artifactId>')],
  [': com.a:b', edit('build.gradle.kts', '+  implementation("com.a:b:1.0")')],
  [
    'binary files, which the diff cannot show: a.png',
    header('a.png', 'new file mode 100644', 'index 0..1', 'GIT binary patch', 'literal 1', 'IcmZPo000310RR91', ''),
  ],
  ['executable: run me', header('run me', 'old mode 100644', 'new mode 100755')],
  ['symlinks: link', header('link', 'new file mode 120000', '--- /dev/null', '+++ b/link', '@@ -0,0 +1 @@', '+../x')],
])('warns: %s (%#)', (warning, patch) => {
  expect(risks(patch)).toEqual([expect.stringContaining(warning)]);
});

it('knows test files by the conventions of each language', () => {
  const tests = [
    'a.test.ts',
    'test/a.js',
    'pkg/test_a.py',
    'a_test.go',
    'testdata/x',
    'src/tests.rs',
    'src/FooIT.java',
  ];
  const others = ['src/latest.ts', 'contest/a.js', 'attest.go', 'docs/api.spec.d/x.md', 'src/EXIT.java'];
  expect([...tests, ...others].filter(isTestFile)).toEqual(tests);
});
