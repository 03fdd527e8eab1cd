import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { renderPlan } from '../../src/plan/render.ts';
import { renderDiff } from '../../src/plan/renderers/diff.ts';
import { forTerminal } from '../../src/plan/terminal.ts';
import { newFiles, rehearsedPlan } from '../support/plans.ts';

const SEEDED = { seed: 15, numRuns: 100 };
const lines = (count, text = 'line') => Array.from({ length: count }, (_, index) => `${text} ${index}`);
const awkward = fc
  .array(fc.constantFrom('```', '````', '~~~', '</details>', '<!--', '-->', '\r', '\u2028', '# ', '@a', ' ', '`', 'x'))
  .map((parts) => parts.join(''));

test('nothing in a diff or a file name gets out of its fence', () => {
  const shape = (plan) => marked.lexer(renderPlan(plan)).map(({ type }) => type);
  const plain = shape(rehearsedPlan({ 'a.js': ['x'] }));
  fc.assert(
    fc.property(fc.array(awkward, { minLength: 1 }), awkward, (text, name) => {
      expect(shape(rehearsedPlan({ [`a${name.replace(/[\r\u2028]/g, '')}.js`]: text }))).toEqual(plain);
    }),
    SEEDED,
  );
});

test('a diff fits its room, and every file is shown whole or accounted for', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 400 }), { minLength: 1, maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(sizes, fc.integer({ min: 1500, max: 20_000 }), (counts, room) => {
      const files = Object.fromEntries(counts.map((count, index) => [`f${index}.js`, lines(count, `f${index}`)]));
      const { body } = renderDiff(newFiles(files), room);
      expect(body.length).toBeLessThanOrEqual(room);
      const incomplete = Object.values(files).filter((text) => !body.includes(`+${text.at(-1)}\n`));
      expect(Number(/too long to show whole: (\d+)/.exec(body)?.[1] ?? 0)).toBe(incomplete.length);
    }),
    SEEDED,
  );
});

test('lock files are left out before code, and the plan says where the whole is', () => {
  const text = renderPlan(rehearsedPlan({ 'package-lock.json': lines(3000, 'locked'), 'a.js': lines(4000, 'code') }));
  expect(text).toContain('+code 3999');
  expect(text).not.toContain('+locked');
  expect(text).toContain('`package-lock.json`: new, +3,000 −0, **not shown**');
  expect(text).toContain('runner show --diff');
});

test('a list that is too long loses generated files first', () => {
  const built = Object.fromEntries(lines(3000, 'dist/chunk').map((name) => [name, ['x']]));
  expect(renderPlan(rehearsedPlan({ ...built, 'src/a.js': ['the fix'] }))).toContain('+the fix');
});

test('code in the findings keeps its lines, and stays in the quote', () => {
  const planOf = (findings) => rehearsedPlan({ 'a.js': ['x'] }, { findings });
  const text = forTerminal(renderPlan(planOf('See:\n```js\nif (a) {\n\n  b(/\\*&lt;/);\n}\n```\nThen more.')));
  expect(text).toContain('> if (a) {\n> \n>   b(/\\*&lt;/);\n> }\n');
  const shape = (findings) => marked.lexer(renderPlan(planOf(findings))).map(({ type }) => type);
  fc.assert(
    fc.property(fc.array(awkward), (code) => {
      const findings = `a\n\`\`\`\n${code.join('\n')}\n\`\`\`\nb`;
      expect(shape(findings)).toEqual(shape('a'));
      expect(marked.parse(renderPlan(planOf(findings)))).not.toMatch(/<!--|<h1/);
    }),
    SEEDED,
  );
});

test('invisible and direction-changing characters are spelled out', () => {
  const text = renderPlan(rehearsedPlan({ 'a.js': ['if (admin\u202e\u200b) \u001b[2K'] }));
  expect(text).toContain(String.raw`+if (admin\u{202e}\u{200b}) \u{1b}[2K`);
});

test('the terminal shows prose and code as they were written', () => {
  const summary = 'Use a <= b && c_d * 2>&1, not `&lt;`';
  const text = forTerminal(renderPlan(rehearsedPlan({ 'a.js': [String.raw`a &amp; \* <b>`] }, { summary })));
  expect(text).toContain(summary);
  expect(text).toContain(String.raw`+a &amp; \* <b>`);
});
