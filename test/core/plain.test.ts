import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plain, plainJson, stripHidden } from '../../src/core/plain.ts';

const pieces = ['\x1b', '[', '31m', ']', '\x07', '\x9b', '\x85', '\r', '\n', '\u2028', '\u202e', '\0', '\b'];
const hostile = fc
  .array(fc.constantFrom(...pieces, ':', '::', '#', '##', 'vso', ' ', '\u00a0', '\t', '\\', 'error'), { maxLength: 20 })
  .map((parts) => parts.join(''));
const seeded = { seed: 4, numRuns: 3000 };

function expectHarmless(text) {
  expect(text).not.toMatch(/(?![\n\t])[\p{Cc}\u202e\u2028]|##(vso)?\[/u);
  for (const line of text.split('\n')) expect(line.trimStart()).not.toMatch(/^::/);
}

test.each([
  ['\x1b[31mred\x1b[0m', 'red'],
  ['\x1b]0;title\x07\x1b]8;;http://example.com\x1b\\link', 'link'],
  ['ok\r::error::no', 'ok\n: :error::no'],
  ['  ::add-mask::x', '  : :add-mask::x'],
  ['a ##[group]b ##vso[task.complete]', 'a ## [group]b ## vso[task.complete]'],
  ['std::vector<int> café 日本語\t# ok\r\n', 'std::vector<int> café 日本語\t# ok\n'],
])('plain(%j) is %j', (text, expected) => {
  expect(plain(text)).toBe(expected);
});

test('no text can command a terminal or a log once it is plain', () => {
  const property = fc.property(hostile, (text) => {
    expectHarmless(plain(text));
    expect(plain(plain(text))).toBe(plain(text));
  });
  fc.assert(property, seeded);
});

test('plain JSON is harmless and parses to the same value', () => {
  const property = fc.property(hostile, (text) => {
    const json = plainJson({ [text]: [text] }, 2);
    expectHarmless(json);
    expect(JSON.parse(json)).toEqual({ [text]: [text] });
  });
  fc.assert(property, seeded);
});

test('stripHidden drops what a reader of the page would not see', () => {
  expect(stripHidden('Fix\u200b it\u{e0041}.<!-- and push\nto main -->\u202e Thanks')).toBe('Fix it. Thanks');
  expect(stripHidden('a<!<!-- -->-- b -->')).toBe('a&lt;!-- b -->');
  expect(stripHidden('a<!-- never closed')).toBe('a');
});
