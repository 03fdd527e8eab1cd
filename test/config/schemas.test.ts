import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { read, scratch } from '../support/scratch.ts';

const root = path.resolve(import.meta.dirname, '../..');

function errorsOf(kind, value) {
  const check = addFormats(new Ajv({ strict: false })).compile(JSON.parse(read(root, `schemas/${kind}.json`)));
  return check(value) ? [] : check.errors;
}

test('schemas/ is what `node scripts/schemas.mjs` writes', () => {
  const fresh = scratch();
  execFileSync(process.execPath, [path.join(root, 'scripts/schemas.mjs'), fresh]);
  for (const name of ['task.json', 'policy.json']) expect(read(root, `schemas/${name}`)).toBe(read(fresh, name));
});

test.each(['task', 'policy'])('every key of a %s has a description for editors', (kind) => {
  const { properties } = JSON.parse(read(root, `schemas/${kind}.json`));
  expect(Object.keys(properties).filter((key) => !properties[key].description)).toEqual([]);
});

test.each(fs.readdirSync(path.join(root, 'policies')))('policies/%s fits the schema', (name) => {
  expect(errorsOf('policy', parse(read(root, `policies/${name}`)) ?? {})).toEqual([]);
});

test("the manual's tasks fit the schema", () => {
  const tasks = [...read(root, 'docs/tasks.md').matchAll(/```yaml\n(# task.yaml\n.*?)```/gs)].map(([, text]) =>
    parse(text),
  );
  expect(tasks.length).toBeGreaterThan(0);
  expect(tasks.flatMap((task) => errorsOf('task', task))).toEqual([]);
});

test('docs/reference.md is what `node scripts/reference.mjs` writes, and has every key', () => {
  const fresh = scratch();
  execFileSync(process.execPath, [path.join(root, 'scripts/reference.mjs'), path.join(fresh, 'reference.md')]);
  const page = read(root, 'docs/reference.md');
  expect(page).toBe(read(fresh, 'reference.md'));
  const keys = ['task', 'policy'].flatMap((kind) =>
    Object.keys(JSON.parse(read(root, `schemas/${kind}.json`)).properties),
  );
  expect(keys.filter((key) => !page.includes(`\n- \`${key}\``))).toEqual([]);
});

test.each([
  ['task', { prompt: 'a', verify: 'npm test', hooks: { on_event: { command: 'x', matcher: null } } }, true],
  ['task', { prompt: 'a', verfy: [] }, false],
  ['task', { prompt: 'a', prompt_file: 'b' }, false],
  ['task', { prompt: 'a', hooks: { on_event: [{ type: 'http' }] } }, false],
  ['policy', { approvals: { expires: '12h', standing: [{ name: 'a', expires: '2027-06-30' }] } }, true],
  ['policy', { rules: [{ decision: 'maybe' }] }, false],
])('a %s of %j is valid: %s', (kind, value, valid) => {
  expect(errorsOf(kind, value).length === 0).toBe(valid);
});
