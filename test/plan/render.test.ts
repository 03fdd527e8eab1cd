import fc from 'fast-check';
import { Marked } from 'marked';
import { expect, test } from 'vitest';
import { isIntact } from '../../src/plan/id.ts';
import { renderPlan } from '../../src/plan/render.ts';
import { somePlan } from '../support/plans.ts';

const PIECES = [
  '`',
  '``',
  '```',
  '\n',
  '\r\n',
  '\n\n',
  ' ',
  '    ',
  'a',
  '<!--',
  '-->',
  '<details>',
  '</details>',
  '<img src=x>',
  '![x](y)',
  '[x](y)',
  '[x]: y',
  '# ',
  '### ',
  '- ',
  '1. ',
  '> ',
  '---',
  '===',
  '|',
  '|-|',
  '\\',
  '*',
  '_',
  '~~',
  '$',
  '&#64;x',
  '@user',
  '#12',
  'GH-1',
  'https://example.com',
  'www.example.com',
  '\u202e',
  '\u200b',
  '\u2028',
  '[ ]',
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => `${pieces.join('')}x`);

const withText = (text) =>
  somePlan({
    summary: text,
    findings: text,
    steps: [text],
    commands: [text],
    paths: [text],
    risks: [text],
    evidence: [{ command: text, exit_code: 1, output: text }],
  });

/** The page without its code, which a forge leaves alone. */
const outsideCode = (plan) => new Marked({ gfm: true }).parse(renderPlan(plan)).replace(/<code[^>]*>.*?<\/code>/gs, '');
const tagsOf = (html) => html.match(/<\/?(?!(?:p|ul|li)>)[!\w][^>]*>/g);

test("the model's text cannot add structure, hide anything, link, or name a person or an issue", () => {
  const plain = tagsOf(outsideCode(withText('x')));
  fc.assert(
    fc.property(hostile, (text) => {
      const html = outsideCode(withText(text));
      expect(tagsOf(html)).toEqual(plain);
      expect(html).not.toMatch(/@\w|(?<!&)#\d|GH-\d|[\u202e\u200b\u2028]/);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('a reviewer sees every command, path and check, the budget, and the line that approves it', () => {
  const plan = somePlan({ hosts: ['example.com'], checks: ['npm run lint'], beyond: ['any shell command'] });
  const text = renderPlan(plan);
  for (const part of [
    '`npm test`',
    '`src/a.js`',
    '`example.com`',
    '`npm run lint`',
    'any shell command',
    '150 model requests',
  ]) {
    expect(text).toContain(part);
  }
  expect(text).toContain(`\nrunner approve task.yaml ${plan.id}\n`);
});

test('the id covers every field, and not the order of keys', () => {
  const plan = somePlan();
  expect(plan.id).toMatch(/^[0-9a-f]{32}$/);
  expect(isIntact(Object.fromEntries(Object.entries(plan).reverse()))).toBe(true);
  for (const key of Object.keys(plan)) expect(isIntact({ ...plan, [key]: [plan[key]] }), key).toBe(false);
});
