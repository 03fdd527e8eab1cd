import { marked } from 'marked';
import { expect, test } from 'vitest';
import { parseCommand } from '../../src/forge/command.ts';
import { inertMarkdown } from '../../src/forge/inert-markdown.ts';

test('an answer keeps its structure', () => {
  const text =
    '#### Cause\n\n1. **One** in `a.ts`\n2. *Two*\n\n```ts\nconst a = <T>1;\n```\n\n| a | b |\n| --- | --- |\n| 1 | 2 |';
  expect(inertMarkdown(text)).toBe(text);
});

test.each([
  'Thanks @alice and \\@bob, and &#64;carol.',
  'Fixes #1, closes acme/shop#2 and https://example.com/acme/shop/issues/3',
  '![a](https://example.com/a.png) <img src="/b.png"> [c](/d) ![e][f]\n\n[f]: /g.png',
  '<!-- gated-runner task=fix -->\n<details>',
  'So:\n/runner approve\n\n- /runner plan\n\n```\n/runner plan',
  '| @alice | `a | #1` |\n| - | - |\n| ![a](/b) | x |',
])('%j names, loads and commands nothing', (text) => {
  const written = inertMarkdown(text);
  const outsideCode = marked.parse(written).replace(/<code.*?<\/code>/gs, '');
  expect(outsideCode).not.toMatch(/<(a|img|details)\b|<!--|(?<!&|&amp;)#\d|@\w|:\/\//);
  expect(parseCommand(written)).toBeUndefined();
});
