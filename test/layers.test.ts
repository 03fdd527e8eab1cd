import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/cli.ts';

/** From the top down. */
const LAYERS = [
  ['cli', 'action', 'index.ts'],
  ['commands', 'comment-flow', 'stages', 'publishing', 'runtime'],
  ['forge', 'agent', 'approval', 'store', 'mcp', 'audit', 'hooks', 'report'],
  ['tools', 'model', 'config'],
  ['sandbox', 'net', 'git', 'os'],
  ['plan', 'gate', 'shell', 'events', 'core'],
];

const SRC = path.join(ROOT, 'src');
const layerOf = (file) => LAYERS.findIndex((layer) => layer.includes(file.split('/')[0]));

const sources = fs
  .readdirSync(SRC, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => {
    const text = fs.readFileSync(path.join(SRC, file), 'utf8');
    const imports = [...text.matchAll(/(?:\bfrom |\bimport\(|^import )'([^']+)'/gm)].map(([, name]) => name);
    return { file, text, imports, layer: layerOf(file) };
  });

test('imports point down the layers, never up', () => {
  expect(sources.filter(({ layer }) => layer < 0)).toEqual([]);
  const upward = sources.flatMap(({ file, imports, layer }) =>
    imports
      .filter((name) => name.endsWith('.ts') && layerOf(path.join(path.dirname(file), name)) < layer)
      .map((name) => `${file} imports ${name}`),
  );
  expect(upward).toEqual([]);
});

test('the rules are pure', () => {
  const impure = /^(node:(?!path|crypto|net$)|execa|simple-git|undici)/;
  const rules = sources.filter(({ layer }) => layer === LAYERS.length - 1);
  expect(rules.filter(({ imports }) => imports.some((name) => impure.test(name))).map(({ file }) => file)).toEqual([]);
});

test('only the entries touch the environment, the streams and the exit code', () => {
  const touching = sources.filter(
    ({ layer, text }) => layer > 0 && /^[^*/'\n]*\bprocess\.(env|stdout|stderr|exit|cwd)/m.test(text),
  );
  expect(touching.map(({ file }) => file)).toEqual([]);
});
