import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { read, scratch, writeFiles } from '../support/scratch.ts';
import { SECRET, toolbox } from './toolbox.ts';

async function edit(content, old_string, new_string, more = {}) {
  const root = scratch({ file: content });
  const { call } = await toolbox(root);
  await call('read_file', { path: 'file' });
  const result = await call('edit_file', { path: 'file', old_string, new_string, ...more });
  return { ...result, bytes: fs.readFileSync(path.join(root, 'file')) };
}

test.each([
  ['part of a line', 'a = 1;\nb = 2;', '= 2', "= '$&$1'", "a = 1;\nb = '$&$1';"],
  ['new lines in a CRLF file', 'a\r\nb\r\n', 'a', 'a\nx', 'a\r\nx\r\nb\r\n'],
  ['new lines after a last line with no end', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
  ['mixed line ends', 'a\r\nb\nc\r\nd\n', 'a\nb\nc\nd', 'a\nB\nC\nd', 'a\r\nB\nC\r\nd\n'],
  ['trailing space that the model left out', 'a  \n\t\nb \nc\n', 'a\n\nb\nc', 'a\n\nb\nC', 'a  \n\t\nb \nC\n'],
  ['too little indent', '\tif a:\n\t\tb\n', 'if a:\n\tb\n', 'if a:\n\tc\n\td\n', '\tif a:\n\t\tc\n\t\td\n'],
  ['too much indent', 'a\n  b\n', '    a\n      b', '    a\n      c', 'a\n  c\n'],
  ['an exact match beside a loose one', 'a \nb\na\nb\n', 'a\nb', 'c', 'a \nb\nc\n'],
  ['a deleted line', 'a\r\nb\r\nc\r\n', 'b\n', '', 'a\r\nc\r\n'],
  ['joined lines', 'a\nb\n', '\nb', '', 'a\n'],
])('edits %s', async (_, content, old_string, new_string, expected) => {
  expect((await edit(content, old_string, new_string)).bytes.toString()).toBe(expected);
});

test.each([
  ['UTF-8 with a mark', (text) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16LE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['Latin-1', (text) => Buffer.from(text, 'latin1')],
])('keeps %s', async (_, encode) => {
  expect((await edit(encode('café\r\nthé\r\n'), 'café', 'crème')).bytes).toEqual(encode('crème\r\nthé\r\n'));
});

test.each([
  ['ambiguous', 'a\nb\na\n', 'a', 'c', /2 times in file, at lines 1, 3/],
  ['overlapping', 'aaa', 'aa', 'b', /2 times/],
  ['absent', 'a\nb\n', 'a\nc', 'x', /first line is at line 1/],
  ['unevenly indented', '  a\n  b\n', 'a\n      b', 'x', /not in file/],
  ['a prefix with trailing space', 'foobar\n', 'foo ', 'x', /not in file/],
  ['no change', 'a', 'a', 'a', /changes nothing/],
  ['beyond Latin-1', Buffer.from('café', 'latin1'), 'caf', '€', /Latin-1/],
  ['to a binary', Buffer.from('a\0\0\0b'), 'a', 'c', /binary/],
  ['a masked secret', `key = ${SECRET}\n`, 'key', '[REDACTED]', /stands for a secret/],
])('refuses an edit that is %s', async (_, content, old_string, new_string, message) => {
  const { text, bytes } = await edit(content, old_string, new_string);
  expect(text).toMatch(message);
  expect(bytes).toEqual(Buffer.from(content));
});

test('replace_all replaces each match once', async () => {
  const { bytes, outcome } = await edit('aaa aa\r\naa', 'aa', 'b', { replace_all: true });
  expect([bytes.toString(), outcome]).toEqual(['ba b\r\nb', '3 replacements']);
});

test('any edit leaves the bytes around it alone, and otherwise equals a plain replacement', async () => {
  const root = scratch();
  const { call } = await toolbox(root);
  const text = fc.array(fc.constantFrom('a', 'é', '😀', ' ', '\t', '$&', '\n', '\r\n')).map((parts) => parts.join(''));
  const lf = (value) => value.replaceAll('\r\n', '\n');
  await fc.assert(
    fc.asyncProperty(text, text, text, text, async (head, old, replacement, tail) => {
      writeFiles(root, { file: `${head}<${old}>${tail}` });
      await call('read_file', { path: 'file' });
      await call('edit_file', { path: 'file', old_string: lf(`<${old}>`), new_string: `[${replacement}]` });
      const [, before, middle, after] = read(root, 'file').match(/^(.*)\[(.*)\](.*)$/s);
      expect([before, lf(middle), after]).toEqual([head, lf(replacement), tail]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a stray byte stays as it is, and leaves a UTF-8 file UTF-8', async () => {
  const content = (word) => Buffer.concat([Buffer.from('naïve '), Buffer.of(0xff), Buffer.from(` ${word}\n`)]);
  const root = scratch({ a: content('cafe') });
  const { text } = await toolbox(root);
  expect(await text('read_file', { path: 'a' })).toBe('naïve \ufffd cafe');
  await text('edit_file', { path: 'a', old_string: 'cafe', new_string: 'café' });
  expect(fs.readFileSync(`${root}/a`)).toEqual(content('café'));
});

test('a file with no secret in it may hold the mask as a word', async () => {
  const { text } = await toolbox(scratch());
  expect(await text('write_file', { path: 'a', content: 'Shows [REDACTED].\n' })).toMatch(/^Created/);
  expect(await text('edit_file', { path: 'a', old_string: '.', new_string: ' or [REDACTED].' })).toMatch(/^Edited/);
});
