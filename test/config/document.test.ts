import path from 'node:path';
import fc from 'fast-check';
import { stringify as toToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { stringify as toYaml } from 'yaml';
import * as z from 'zod';
import { openDocument, readDocument } from '../../src/config/document.ts';
import { list } from '../../src/config/fields.ts';
import { StageError } from '../../src/core/result.ts';
import { scratch, writeFiles } from '../support/scratch.ts';

const open = (name, content) => openDocument(path.join(scratch({ [name]: content }), name), name);
const utf16 = (text) => Buffer.from(text, 'utf16le');

describe('files as people save them', () => {
  const texts = {
    'a.yaml': 'name: Zoë\nnote: |\n  one\n  two\n',
    'a.json': '{\n"name": "Zoë",\n"note": "one\\ntwo\\n"\n}\n',
    'A.TOML': 'name = "Zoë"\nnote = """\none\ntwo\n"""\n',
  };
  const savings = {
    plain: (text) => text,
    'a byte order mark': (text) => `\uFEFF${text}`,
    CRLF: (text) => text.replaceAll('\n', '\r\n'),
    CR: (text) => text.replaceAll('\n', '\r'),
    'UTF-16 LE': (text) => utf16(`\uFEFF${text.replaceAll('\n', '\r\n')}`),
    'UTF-16 BE': (text) => utf16(`\uFEFF${text}`).swap16(),
    'UTF-16 with no mark': (text) => utf16(text),
  };

  test.each(Object.keys(savings))('%s', async (saving) => {
    for (const [name, text] of Object.entries(texts)) {
      expect((await open(name, savings[saving](text))).value).toEqual({ name: 'Zoë', note: 'one\ntwo\n' });
    }
  });

  test.each([
    ['anchors and merges', 'a: &x {b: 1}\nc: {<<: *x, d: 2}', { a: { b: 1 }, c: { b: 1, d: 2 } }],
    ['document markers', '---\na: 1\n---\n', { a: 1 }],
    ['flow style', '{a: 1, b: [x,],}', { a: 1, b: ['x'] }],
    ['only comments', '# nothing yet\n', {}],
    ['numbers whose spelling matters', 'a: 1.10\nb: 0123\nc: 12e3', { a: '1.10', b: '0123', c: '12e3' }],
    ['a YAML 1.1 directive', '%YAML 1.1\n---\non: off', { on: 'off' }],
  ])('YAML with %s', async (_, text, value) => {
    expect((await open('a.yml', text)).value).toEqual(value);
  });
});

test.each([
  ['a.yaml', '', /Cannot read a.yaml: it is empty/],
  ['a.yaml', Buffer.from('a: café', 'latin1'), /Save it as UTF-8/],
  ['a.yaml', 'a: 1\nb: 2\n"a": 3', /^a.yaml:3:1: The key "a" appears twice/],
  ['a.json', '{"a": {"b": 1,\n "\\u0062": 2}}', /^a.json:2:2: The key "b" appears twice/],
  ['a.yaml', '{"a": 1, "a": 2}', /^a.yaml:1:10: The key "a" appears twice/],
  ['a.toml', 'a = 1\na = 2', /^a.toml:2:1: Invalid TOML/],
  ['a.json', '{"a": [1,\n]}', /^a.json:1:9: .*trailing commas/],
  ['a.json', '{"a": "secret', /^a.json:1:\d+: The JSON ends too early[^"]*$/],
  ['a.yaml', 'a:\n\tb: 1', /^a.yaml:2:1: Invalid YAML: Tabs/],
  ['a.yaml', 'a: 1\n---\nb: 2', /^a.yaml:2:1: A second document/],
  ['a.yaml', 'when: ! npm outdated', /^a.yaml:1:9: YAML reads a leading "!".*in quotes/],
  ['a.yaml', 'paths: [*.md]', /^a.yaml:1:9: YAML reads "\*" as an alias.*in quotes/],
  ['a.yaml', 'prompt: {{ inputs.x }}', /^a.yaml:1:10: YAML reads this as a key.*in quotes/],
  ['a.yaml', 'a:\n\tb: 1\n  c: 2', /^a.yaml:2:1: Invalid YAML: Tabs.*$/],
  ['a.toml', 'a\u00a0= 1', /^a.toml:1:2: This is a no-break space.*$/],
  ['a.yaml', '```yaml\na: 1\n```', /^a.yaml:1:1: This is a Markdown code fence.*$/],
  ['a.json', '\n```json\n{}\n```', /^a.json:2:1: This is a Markdown code fence.*$/],
  ['a.toml', 'a =\u00a01', /^a.toml:1:4: This is a no-break space/],
])('%s holding %j is refused with its cause', async (name, content, message) => {
  await expect(open(name, content)).rejects.toMatchObject({
    outcome: { status: 'invalid', summary: expect.stringMatching(message) },
  });
});

describe('limits', () => {
  const bomb = (use) =>
    Array.from({ length: 12 }, (_, n) => `k${n}: &k${n} ${n ? use(Array(9).fill(`*k${n - 1}`)) : '{a: x}'}`).join('\n');

  test.each([
    ['size', 'a.yaml', `a: ${'x'.repeat(1024 * 1024)}`, /limit of 1 MiB/],
    ['depth in YAML', 'a.yaml', '['.repeat(500_000), /limit of 32 levels/],
    ['depth in block YAML', 'a.yaml', '- '.repeat(200_000), /limit of 32 levels/],
    ['depth in JSON', 'a.json', '['.repeat(200_000) + ']'.repeat(200_000), /limit of 32 levels/],
    ['depth in TOML', 'a.toml', `a = ${'['.repeat(200_000)}`, /limit of 32 levels/],
    ['depth in a TOML key', 'a.toml', `${'a.'.repeat(100_000)}a = 1`, /limit of 32 levels/],
    ['a key repeated 190,000 times', 'a.yaml', 'a: 1\n'.repeat(190_000), /limit of 50,000 keys and values/],
    ['an alias bomb', 'a.yaml', bomb((aliases) => `[${aliases}]`), /aliases expand past/],
    ['a merge bomb', 'a.yaml', bomb((aliases) => `{<<: [${aliases}]}`), /aliases expand past/],
    ['aliases of a long text', 'a.yaml', `a: &a ${'x'.repeat(100_000)}\nb: [${Array(99).fill('*a')}]`, /1 MiB/],
    ['an alias inside its anchor', 'a.yaml', 'a: &a [*a]', /limit of/],
    ['a merge inside its anchor', 'a.yaml', 'a: &a {<<: *a}', /limit of/],
  ])('%s', async (_, name, text, message) => {
    await expect(open(name, text)).rejects.toThrow(message);
  });

  test('leave room for large honest files', async () => {
    const shared = await open('a.yaml', `a: &a [x, y]\nb: [${Array(500).fill('*a')}]`);
    expect(shared.value.b).toHaveLength(500);
    const escaped = await open('a.json', { a: '"\n'.repeat(250_000) });
    expect(escaped.value.a).toHaveLength(500_000);
  });
});

test.each([
  ['a.yaml', 'rules:\n  - id: a\n  - id: b\n    tags: [x, 7]\n    nmae: c\n', ['4:15', '5:5']],
  ['a.json', '{"rules": [\n{"id": "a, ]"},\n{"id": "b",\n "tags": ["x", 7],\n "nmae": "c"}]}', ['4:16', '5:2']],
  [
    'a.toml',
    '[[rules]]\nid = """a\n[[rules]]""" # [x]\n[[rules]]\nid = \'b\'\ntags = [\n"x", 7]\nnmae = "c"',
    ['7:6', '8:1'],
  ],
])('every problem in %s has its position', async (name, text, [first, second]) => {
  const rule = z.strictObject({ id: z.string(), name: z.string().optional(), tags: list(z.string()).optional() });
  const file = path.join(scratch({ [name]: text }), name);
  const error = await readDocument(file, z.strictObject({ rules: list(rule) })).catch((thrown) => thrown);
  expect(error.message.split('\n')).toEqual([
    `${file}:${first}: rules[1].tags[1]: Expected text, but found a number. If it is meant as text, put it in quotes.`,
    `${file}:${second}: rules[1].nmae: Unknown key. Did you mean "name"?`,
  ]);
});

test('any data reads back the same from each format, and each key is found on its own line', async () => {
  const root = scratch();
  const name = fc.stringMatching(/^k[a-z]{1,4}$/);
  const { table } = fc.letrec((tie) => ({
    table: fc.dictionary(name, tie('value'), { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
    value: fc.oneof({ maxDepth: 3 }, fc.string(), fc.integer(), fc.array(tie('value'), { maxLength: 3 }), tie('table')),
  }));
  const keysOf = (value, key = []) =>
    typeof value === 'object'
      ? Object.entries(value).flatMap(([step, child]) =>
          Array.isArray(value) ? keysOf(child, [...key, +step]) : [[...key, step], ...keysOf(child, [...key, step])],
        )
      : [];
  const property = fc.asyncProperty(table, async (value) => {
    const files = { 'a.yaml': toYaml(value), 'a.json': JSON.stringify(value, null, 1), 'a.toml': toToml(value) };
    writeFiles(root, files);
    for (const [file, text] of Object.entries(files)) {
      const document = await openDocument(path.join(root, file));
      expect(document.value).toEqual(value);
      for (const key of keysOf(value)) {
        const { line, column } = document.locate(key);
        expect(text.split('\n')[line - 1].slice(column - 1)).toMatch(new RegExp(`^"?${key.at(-1)}\\b`));
      }
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test('no text fails in any way but as invalid input', async () => {
  const root = scratch();
  const pieces = [...'{}[]:,="\'#&*!|>-.\n\\ ', 'a', '1', '<<: ', '"""', ': ', '\n  ', '---', '!!binary ', '? '];
  const property = fc.asyncProperty(fc.array(fc.constantFrom(...pieces)), async (parts) => {
    for (const name of ['a.yaml', 'a.json', 'a.toml']) {
      writeFiles(root, { [name]: parts.join('') });
      await expect(readDocument(path.join(root, name), z.strictObject({ b: z.string() }))).rejects.toBeInstanceOf(
        StageError,
      );
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});
