import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chunksOf } from '../../src/tools/memory/chunks.ts';
import { read, scratch, writeFiles } from '../support/scratch.ts';
import { serve } from './serve.ts';
import { SECRET, toolbox } from './toolbox.ts';

const open = (memory, options) => toolbox(scratch(), { task: { tools: ['memory'], memory }, ...options });
const stored = (dir) => fs.readdirSync(path.join(dir, 'chunks')).map((name) => JSON.parse(read(dir, `chunks/${name}`)));

/** Two meanings, cats and everything else. The answers come in reverse, which `index` allows. */
const embeddings = () =>
  serve(({ json }) => ({
    data: json.input.map((text, index) => ({ index, embedding: /cat|feline/.test(text) ? [3, 0] : [0, 2] })).reverse(),
  }));

test('a later run is shown what was stored, and finds it by BM25', async () => {
  const dir = scratch({ 'MEMORY.md': '# Notes' });
  const first = await open({ dir });
  for (const content of [`Deploys use ${SECRET}.`, 'The tests need a database.', 'The tests need a database.']) {
    expect(await first.text('memory_store', { content })).toMatch(/^Stored as \w{16}\. Not embedded/);
  }
  expect(stored(dir)).toMatchObject([{ version: 1 }, { version: 1 }]);

  const later = await open({ dir }, { mode: 'plan' });
  expect(later.context).toMatch(/# Notes\n- \S+ Deploys use \[REDACTED\]\.\n- \S+ The tests need a database\.$/);
  expect(await later.text('memory_search', { query: 'test setup' })).toMatch(
    /^Searched by BM25.*\n\n.*bm25 score \d.*\nThe tests need a database\.$/,
  );
  expect(await later.call('memory_store', { content: 'x' })).toMatchObject({ refused: true });
});

test('memory is in the run folder by default, under confirm.memory', async () => {
  const root = scratch();
  const task = { tools: ['memory'] };
  const strict = await toolbox(root, { task, policy: { confirm: { memory: true } } });
  expect(await strict.call('memory_store', { content: 'a' })).toMatchObject({ refused: true });
  await (await toolbox(root, { task })).call('memory_store', { content: 'b' });
  expect(stored(path.join(root, '.runner/task/memory'))).toMatchObject([{ text: 'b' }]);
});

test('with an endpoint it finds by meaning, older chunks too, and a search writes nothing', async () => {
  const dir = scratch();
  await (await open({ dir })).call('memory_store', { content: 'The cat sleeps.' });
  const { url, requests } = await embeddings();
  const { text } = await open(
    { dir, embeddings: { base_url: `${url}/v1`, name: 'm', api_key_env: 'KEY' } },
    { env: { KEY: 'k' } },
  );

  expect(await text('memory_search', { query: 'feline' })).toMatch(
    /by vector \(m\) and BM25.*similarity score 1\.00\]\nThe cat/s,
  );
  expect(requests[0]).toMatchObject({
    url: '/v1/embeddings',
    headers: { authorization: 'Bearer k' },
    json: { model: 'm' },
  });
  expect(stored(dir)[0].embedding).toBeUndefined();

  expect(await text('memory_store', { content: 'Builds are slow.' })).toMatch(/Embedded with m/);
  expect(stored(dir).map(({ embedding }) => embedding.model)).toEqual(['m', 'm']);
  expect(await text('memory_search', { query: 'compiler' })).toMatch(/1\.00\]\nBuilds.*0\.00\]\nThe cat/s);
});

test('an endpoint that fails, or a damaged chunk, costs a warning and no memory', async () => {
  const dir = scratch({ 'chunks/bad.json': '{', 'chunks/newer.json': { version: 2 } });
  const { url } = await serve((_, response) => response.writeHead(500).end());
  const { text, events } = await open({ dir, embeddings: { base_url: url, name: 'm' } });
  expect(await text('memory_store', { content: 'The cat sleeps.' })).toMatch(/Not embedded.*HTTP 500/);
  expect(await text('memory_search', { query: 'cat' })).toMatch(/by BM25.*HTTP 500.*The cat sleeps/s);
  expect(events.filter(({ message }) => message.includes('cannot be read'))).toHaveLength(2);
});

test('MEMORY.md is kept short for the model, and is never a link', async () => {
  const dir = scratch({ 'MEMORY.md': `first\n${'middle\n'.repeat(9000)}newest` });
  const { context } = await open({ dir });
  expect(context).toMatch(/first.*left out.*newest/s);
  expect(context.length).toBeLessThan(4300);

  const linked = scratch({ private: 'private' });
  fs.symlinkSync('private', path.join(linked, 'MEMORY.md'));
  const memory = await open({ dir: linked });
  await memory.call('memory_store', { content: 'a' });
  expect([memory.context, read(linked, 'private')]).toEqual([undefined, 'private']);
});

test('two processes storing at once lose nothing', async () => {
  const root = scratch();
  const entryPoints = [path.resolve(import.meta.dirname, '../../src/tools/memory/bank.ts')];
  await build({ entryPoints, bundle: true, platform: 'node', outfile: path.join(root, 'bank.cjs') });
  writeFiles(root, {
    'store.cjs': `const bank = require('./bank.cjs').openBank(__dirname + '/memory', undefined, console.log);
      (async () => { for (let n = 0; n < 150; n++) await bank.store(process.argv[2] + n); })();`,
  });
  const runs = await Promise.all(
    ['a', 'b'].map((name) => promisify(execFile)(process.execPath, ['store.cjs', name], { cwd: root })),
  );
  expect(runs.map(({ stdout }) => stdout)).toEqual(['', '']);
  expect(stored(path.join(root, 'memory'))).toHaveLength(300);
  expect(read(root, 'memory/MEMORY.md').match(/^- \S+ [ab]\d+$/gm)).toHaveLength(300);
});

test('chunks are bounded and lose no word', () => {
  const parts = fc.array(fc.constantFrom('word ', '\n', '\n\n', 'x'.repeat(700)), { size: 'medium' });
  fc.assert(
    fc.property(parts, (content) => {
      const texts = chunksOf(content.join('')).map(({ text }) => text);
      expect(texts.filter((text) => text.length > 1000 || text === '')).toEqual([]);
      expect(texts.join('').replace(/\s/g, '')).toBe(content.join('').replace(/\s/g, ''));
    }),
    { seed: 1 },
  );
});
