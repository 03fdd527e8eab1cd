// Writes docs/reference.md from schemas/, the command's own options and action.yml.
// Usage: node scripts/reference.mjs [FILE]
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { buildSync } from 'esbuild';
import { parse } from 'yaml';

const root = path.resolve(import.meta.dirname, '..');
const read = (name) => fs.readFileSync(path.join(root, name), 'utf8');
const code = (text) => `\`${text}\``;
/** Markdown would take `<name>` for a tag, and `*` for emphasis. */
const escaped = (text) => text.replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));
const sentence = (text) => escaped(/[.?]$/.test(text) ? text : `${text}.`);

function item(name, facts, meaning, depth = 0) {
  const known = facts.filter(Boolean).join('; ');
  return `${'  '.repeat(depth)}- ${name}${known && ` (${known})`}${meaning ? `: ${sentence(meaning)}` : ''}`;
}

const isWorthSaying = (value) => value !== undefined && !['[]', '{}', 'false'].includes(JSON.stringify(value));
const fallback = (value) =>
  isWorthSaying(value) &&
  (typeof value !== 'object' || Array.isArray(value)) &&
  `default ${code([value].flat().join(', '))}`;
const choices = (values = []) => values.map(code).join(', ');

/** The shapes that a value may take, through lists, maps, unions and references. */
function shapesOf(node, schema) {
  if (typeof node !== 'object') return [];
  const inner = [node.$ref && schema.definitions[path.basename(node.$ref)], node.items, node.additionalProperties];
  return [node, ...[...inner, node.anyOf, node.allOf].flat().flatMap((one) => (one ? shapesOf(one, schema) : []))];
}

const listed = new Set();

/** A section whose keys have all been listed, such as a policy's `limits`, gets one line. */
function keys(node, schema, depth = 0) {
  const all = shapesOf(node, schema).flatMap((shape) => Object.entries(shape.properties ?? {}));
  const ids = all.map(([name, { description }]) => `${name} ${description}`);
  if (ids.every((id) => listed.has(id))) return [];
  for (const id of ids) listed.add(id);
  return [...new Set(all.map(([name]) => name))].flatMap((name) => {
    const variants = all.filter(([other]) => other === name).map(([, property]) => property);
    const [property] = variants;
    const values = new Set(shapesOf({ anyOf: variants }, schema).flatMap((shape) => shape.enum ?? []));
    const meaning = variants.find(({ description }) => description)?.description;
    const own = item(code(name), [choices([...values]), fallback(property.default)], meaning, depth);
    return [own, ...keys(property, schema, depth + 1)];
  });
}

function keysOf(kind) {
  const schema = JSON.parse(read(`schemas/${kind}.json`));
  return keys(schema, schema);
}

async function commands() {
  // Node 20 cannot import TypeScript.
  const outdir = fs.mkdtempSync(path.join(root, 'node_modules/.reference-'));
  const entryPoints = [path.join(root, 'src/cli/commands.ts')];
  buildSync({
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    packages: 'external',
    outExtension: { '.js': '.mjs' },
  });
  const { COMMANDS } = await import(path.join(outdir, 'commands.mjs')).finally(() =>
    fs.rmSync(outdir, { recursive: true }),
  );

  const flag = ([name, option], depth) =>
    item(
      code(`--${name}`),
      [choices(option.choices), option.array && 'repeatable', fallback(option.default)],
      option.describe,
      depth,
    );
  const all = COMMANDS.flatMap(({ flags }) => Object.values(flags));
  const isShared = ([, option]) => all.filter((other) => isDeepStrictEqual(other, option)).length > 3;
  const shared = new Map(COMMANDS.flatMap(({ flags }) => Object.entries(flags).filter(isShared)));
  const own = COMMANDS.flatMap(({ usage, describe, flags }) => [
    item(code(`runner ${usage}`), [], describe),
    ...Object.entries(flags)
      .filter((entry) => !isShared(entry))
      .map((entry) => flag(entry, 1)),
  ]);
  return { own, shared: [...shared].map((entry) => flag(entry, 0)) };
}

const action = parse(read('action.yml'));
const entries = (all) =>
  Object.entries(all).map(([name, one]) =>
    item(code(name), [one.required && 'required', one.default !== 'false' && fallback(one.default)], one.description),
  );
const { own, shared } = await commands();

const page = [
  '# Reference',
  '<!-- Written by `npm run schemas`. Change the descriptions in src/ and action.yml, not this page. -->',
  '## Task keys',
  keysOf('task'),
  '## Policy keys',
  '`limits` and `hooks` take the same keys as in a task.',
  keysOf('policy'),
  '## Commands',
  own,
  'Several commands share these flags. `runner COMMAND --help` says which it takes.',
  shared,
  '## Action inputs',
  entries(action.inputs),
  '## Action outputs',
  entries(action.outputs),
];
const text = page.map((block) => [block].flat().join('\n')).join('\n\n');
fs.writeFileSync(process.argv[2] ?? path.join(root, 'docs/reference.md'), `${text}\n`);
