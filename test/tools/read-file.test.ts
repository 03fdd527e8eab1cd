import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { SECRET, toolbox } from './toolbox.ts';

async function read(content, window = {}) {
  const { text } = await toolbox(scratch({ file: content }), { mode: 'plan' });
  return text('read_file', { path: 'file', ...window });
}

const numbered = (n) => Array.from({ length: n }, (_, at) => `line ${at + 1}\n`).join('');

test('pages by lines and names the next offset', async () => {
  expect(await read(numbered(2500))).toMatch(/line 2000\n\n\[Lines 1-2000\..*offset 2001/);
  expect(await read(numbered(2500), { offset: 2499 })).toBe('line 2499\nline 2500');
  expect(await read(numbered(9), { offset: 2, limit: 1 })).toMatch(/^line 2\n\n.*offset 3/);
  expect(await read(numbered(9), { offset: 10 })).toMatch(/past the end: there are 9 lines/);
  expect(await read('')).toBe('[Empty.]');
});

test('pages by bytes, and never shows half of a secret where it cuts a line', async () => {
  expect(await read(`${'é'.repeat(10_000)}\n`.repeat(9))).toMatch(/offset 3\.\]$/);
  const text = await read(`${'x'.repeat(50 * 1024 - 15)}${SECRET}${'x'.repeat(99)}\nnext\n`);
  expect(text).toMatch(/Line 1 is cut.*offset 2/s);
  expect(text).not.toContain('hunter2');
});

test.each([
  ['UTF-8 with a mark', Buffer.from('\ufeffcafé au lait\r\n')],
  ['UTF-16LE', Buffer.from('\ufeffcafé au lait\r\n', 'utf16le')],
  ['UTF-16BE', Buffer.from('\ufeffcafé au lait\n', 'utf16le').swap16()],
  ['UTF-16LE with no mark', Buffer.from('café au lait\n', 'utf16le')],
  ['Latin-1', Buffer.from('café au lait\n', 'latin1')],
])('reads %s', async (_, bytes) => {
  expect(await read(bytes)).toBe('café au lait');
});

test('streams a huge file, and declines to edit it', async () => {
  const { text } = await toolbox(scratch({ big: `${`${'€'.repeat(333)}\n`.repeat(35_000)}the end €\n` }));
  expect(await text('read_file', { path: 'big', offset: 35_001 })).toBe('the end €');
  expect(await text('edit_file', { path: 'big', old_string: 'end', new_string: 'x' })).toMatch(/too large to edit/);
});

test('reads a PDF, and says so when one is broken', async () => {
  const pdf = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R
/Resources<</Font<</F <</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 43>> stream
BT /F 12 Tf 9 9 Td (Quarterly report) Tj ET
endstream endobj
trailer <</Root 1 0 R>>`;
  expect(await read(pdf)).toBe('[Page 1]\nQuarterly report');
  expect(await read('%PDF-1.4 and no more')).toMatch(/This PDF cannot be read/);
});

test('reads a DOCX', async () => {
  const p = (text) => `<w:p><w:r><w:t xml:space="preserve">${text}</w:t></w:r></w:p>`;
  const xml = `<w:body>${p('R&amp;D &#x20ac;')}<w:tbl><w:tr><w:tc>${p('a')}</w:tc><w:tc><w:p/></w:tc><w:tc>${p('b')}</w:tc></w:tr></w:tbl>`;
  expect(await read(zipSync({ 'word/document.xml': strToU8(xml) }))).toBe('R&D €\na\t\tb');
});

test('names a binary', async () => {
  expect(await read(Buffer.from('89504e470d0a1a0a0000000d', 'hex'))).toMatch(/binary file of 12 bytes \(a PNG image\)/);
  expect(await read(zipSync({ a: strToU8('a') }))).toMatch(/a zip archive/);
});

test('says what to do about a folder, a missing file and a pipe', async () => {
  const root = scratch({ 'src/a': '' });
  execFileSync('mkfifo', [path.join(root, 'pipe')]);
  const { text } = await toolbox(root);
  expect(await text('read_file', { path: 'src' })).toMatch(/list_directory/);
  expect(await text('read_file', { path: 'nope' })).toMatch(/does not exist/);
  expect(await text('read_file', { path: 'pipe' })).toMatch(/not a regular file/);
  expect(await text('write_file', { path: 'pipe', content: '' })).toMatch(/not a regular file/);
});

test('does not follow a link that appears after the gate has decided', async () => {
  const [root, outside] = [scratch({ 'src/a': 'inside' }), scratch({ a: 'outside' })];
  const { text } = await toolbox(root);
  const swap = () => {
    fs.rmSync(path.join(root, 'src'), { recursive: true });
    fs.symlinkSync(outside, path.join(root, 'src'));
  };
  expect(await text('read_file', { path: 'src/a' }, swap)).toMatch(/has become a link/);
});
