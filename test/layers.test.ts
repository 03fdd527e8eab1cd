import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';

/** From the top down. A folder imports only from lower rows, and from the folders to its right. */
const ROWS = [
  ['index.ts', 'cli', 'action'],
  ['commands', 'comment-flow'],
  ['stages'],
  ['drivers', 'revisions', 'publishing'],
  ['changes', 'checks'],
  ['runtime'],
  ['forge', 'agent', 'approval', 'store', 'mcp', 'report', 'audit', 'hooks', 'telemetry'],
  ['tools', 'model', 'config'],
  ['sandbox', 'net', 'git', 'os'],
  ['plan', 'gate', 'shell', 'events', 'core'],
];
const ORDER = ROWS.flat();
const SRC = path.join(import.meta.dirname, '../src');

const folderOf = (file) => file.split('/')[0];
const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name);

const sources = fs
  .readdirSync(SRC, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => {
    const text = fs.readFileSync(path.join(SRC, file), 'utf8');
    // Static, type-only and dynamic imports, and re-exports.
    const imports = matches(text, /(?:\bfrom |\bimport\(\s*|^import )'([^']+)'/gm);
    const local = imports.filter((name) => name.endsWith('.ts')).map((name) => path.join(path.dirname(file), name));
    return { file, text, imports, local };
  });

/** One cycle for each import that closes one, such as `a → b → a`. */
function cyclesIn(edges) {
  const graph = new Map();
  for (const [from, to] of edges) graph.set(from, (graph.get(from) ?? new Set()).add(to));
  const finished = new Set();
  const visit = (node, trail) => {
    if (trail.includes(node)) return [[...trail.slice(trail.indexOf(node)), node].join(' → ')];
    if (finished.has(node)) return [];
    const cycles = [...(graph.get(node) ?? [])].flatMap((next) => visit(next, [...trail, node]));
    finished.add(node);
    return cycles;
  };
  return [...graph.keys()].flatMap((node) => visit(node, []));
}

/** The two files or folders, side by side in one folder, that an import goes between. */
function siblings(from, to) {
  const [a, b] = [from.split('/'), to.split('/')];
  const depth = a.findIndex((name, index) => name !== b[index]) + 1;
  return [a, b].map((names) => names.slice(0, depth).join('/'));
}

const imports = sources.flatMap(({ file, local }) => local.map((target) => [file, target]));

test('every folder has a place in the layout', () => {
  expect(sources.map(({ file }) => file).filter((file) => !ORDER.includes(folderOf(file)))).toEqual([]);
});

test('imports point down the rows, and to the right within a row', () => {
  const rank = (file) => ORDER.indexOf(folderOf(file));
  expect(imports.filter(([from, to]) => rank(to) < rank(from)).map((pair) => pair.join(' imports '))).toEqual([]);
});

test('there is no cycle between files or folders, at any depth', () => {
  expect(cyclesIn([siblings('a/b/c.ts', 'a/d.ts'), siblings('a/d.ts', 'a/b/e.ts')])).toEqual(['a/b → a/d.ts → a/b']);
  expect(cyclesIn(imports.map(([from, to]) => siblings(from, to)))).toEqual([]);
});

test('no type name is declared twice', () => {
  const declaration =
    /^\s*(?:export )?(?:abstract )?(?:type|interface|class|enum) ([A-Z]\w*)(?=<| =| \{| extends| impl)/gm;
  const files = new Map();
  for (const { file, text } of sources) {
    for (const name of matches(text, declaration)) files.set(name, [...(files.get(name) ?? []), file]);
  }
  const repeated = [...files].filter(([, where]) => where.length > 1);
  expect(repeated.map(([name, where]) => `${name}: ${where.join(', ')}`)).toEqual([]);
});

test('the bottom row uses no files, processes or network', () => {
  const impure = /^(node:(?!path|buffer|crypto|net$)|execa|simple-git|undici)/;
  const bottom = sources.filter(({ file }) => ROWS.at(-1).includes(folderOf(file)));
  expect(bottom.filter(({ imports }) => imports.some((name) => impure.test(name))).map(({ file }) => file)).toEqual([]);
});

test('only the top row touches the environment, the streams and the exit code', () => {
  const touching = sources.filter(
    ({ file, text }) =>
      !ROWS[0].includes(folderOf(file)) && /^[^*/'\n]*\bprocess\.(env|stdout|stderr|exit|cwd)/m.test(text),
  );
  expect(touching.map(({ file }) => file)).toEqual([]);
});
