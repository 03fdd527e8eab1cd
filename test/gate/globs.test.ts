import fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, it } from 'vitest';
import { compileGlob } from '../../src/gate/glob-matcher.ts';
import { coversPath } from '../../src/gate/globs.ts';
import { literalGlob } from '../../src/plan/draft.ts';

const pathOf = (...names) =>
  fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((some) => some.join('/'));

it('matches as a glob library does', () => {
  const globs = pathOf(...'a * ** *.ts **.ts ? [ab] [^a] [[:alpha:]] {a,b} {a/b,c} .e* *.{ts,js} \\*'.split(' '));
  const property = fc.property(globs, pathOf(...'a b c a.ts .env b.js *'.split(' ')), (glob, path) => {
    fc.pre(!glob.endsWith('/**/**'));
    expect(compileGlob(glob)(path)).toBe(picomatch(glob, { dot: true })(path));
  });
  fc.assert(property, { seed: 3, numRuns: 3000 });
});

it.each([
  [`${'*?'.repeat(200)}.ts`, 'a'.repeat(255)],
  [`${'**/a/'.repeat(100)}b`, `${'a/'.repeat(500)}c`],
])('ends on a glob that makes a regular expression backtrack', (glob, path) => {
  expect(coversPath([glob], path)).toBe(false);
});

it.each([
  ['app/[id]/page.tsx', 'app/[id]/page.tsx', 'app/i/page.tsx'],
  ['app/[[...slug]]/**', 'app/[[...slug]]/a/b', 'app/s]/a/b'],
  ['pages/[user-id].tsx', 'pages/[user-id].tsx', 'pages/u.tsx'],
  ['src/*.[ch]', 'src/a.c', 'src/a.o'],
  ['v[0-9]/a', 'v1/a', 'vx/a'],
])('%s covers %s and not %s', (entry, covered, other) => {
  expect([coversPath([entry], covered), coversPath([entry], other)]).toEqual([true, false]);
});

it('turns any file name into an entry for that file alone', () => {
  const name = fc.string({ unit: fc.constantFrom(...'ab*?[]{},-\\!~( '), minLength: 1, maxLength: 6 });
  const file = fc.array(name, { minLength: 1, maxLength: 2 }).map((names) => names.join('/'));
  const property = fc.property(file, file, (one, another) => {
    const others = [
      another,
      one.replace(/[*?]|\[(.).*\]|\{(.*),.*\}/, '$1$2'),
      one.replace(/[*?]/, 'a'),
      literalGlob(one),
    ];
    expect([one, ...others].filter((path) => coversPath([literalGlob(one)], path) !== (path === one))).toEqual([]);
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
  expect(literalGlob('app/(shop)/[id]/page.tsx')).toBe('app/(shop)/[id]/page.tsx');
});
