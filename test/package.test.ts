import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { writeTypes } from '../scripts/bundle/types.mjs';
import { DIST, PACKAGE, ROOT } from './support/cli.ts';
import { commit, git, repository, scratch, writeFiles } from './support/scratch.ts';

/** Offline, with an empty cache: an install that needed anything else would fail. */
function run(cwd, file, ...args) {
  const env = {
    PATH: process.env.PATH,
    HOME: scratch(),
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
  };
  return promisify(execFile)(file, args, { cwd, env });
}

let built = '';

beforeAll(() => {
  built = fs.mkdtempSync(path.join(os.tmpdir(), 'gated-runner-test-'));
  // Other tests are writing to the cache.
  fs.cpSync(PACKAGE, built, { recursive: true, filter: (file) => path.basename(file) !== '.cache' });
  for (const name of ['package-lock.json', '.npmrc', '.gitignore']) {
    fs.cpSync(path.join(ROOT, name), path.join(built, name));
  }
  if (!fs.existsSync(path.join(built, 'dist/types'))) writeTypes(ROOT, path.join(built, 'dist/types'));
  return () => fs.rmSync(built, { recursive: true });
});

/** The demo's project, with the runner installed from `source`, and nothing else. */
async function install(source) {
  const root = repository({ '.gitignore': 'node_modules\n' });
  fs.cpSync(path.join(ROOT, 'examples/demo/project'), root, { recursive: true });
  await run(root, 'npm', 'install', '--no-audit', source);
  commit(root);
  expect(fs.readdirSync(`${root}/node_modules`).filter((name) => !name.startsWith('.'))).toEqual(['gated-runner']);
  return root;
}

test('installed from a git URL, it has the whole bundle, and the command works', async () => {
  const copy = repository();
  fs.cpSync(built, copy, { recursive: true });
  commit(copy);
  const root = await install(`git+file://${copy}`);
  const filesIn = (folder) => fs.readdirSync(`${folder}/dist`, { recursive: true }).sort();
  expect(filesIn(`${root}/node_modules/gated-runner`)).toEqual(filesIn(built));
  expect((await run(root, 'npx', 'runner', '--plan', 'task.yaml')).stdout).toContain('runner approve task.yaml');
});

test('installed from npm pack, the command and the typed library work', async () => {
  const folder = scratch();
  const packed = await run(built, 'npm', 'pack', '--silent', '--pack-destination', folder);
  const root = await install(path.join(folder, packed.stdout.trim()));
  const { stdout } = await run(root, 'npx', '--no', 'runner', 'plan', 'task.yaml', '--json');
  const use = `import { act, approve, type Result } from 'gated-runner';
    await approve({ task: 'task.yaml', id: '${JSON.parse(stdout).plan_id}' });
    const result: Result = await act({ task: 'task.yaml' });
    console.log(result.status);`;
  writeFiles(root, { 'use.ts': use });
  await run(
    root,
    path.join(ROOT, 'node_modules/.bin/tsc'),
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    'use.ts',
  );
  expect((await run(root, process.execPath, 'use.js')).stdout).toBe('succeeded\n');
  expect(git(root, 'diff', '--name-only')).toBe('src/slug.js\ntest/slug.test.js');
});

test('the demo runs with no key', async () => {
  const { stdout } = await run(PACKAGE, 'env', `TMPDIR=${scratch()}`, 'npm', 'run', 'demo');
  expect(stdout).toMatch(/^\+.*\+\/g.*planned.*not_approved.*Approved.*succeeded/ms);
});

test('dist is small, and carries the licences of what it bundles', () => {
  const files = fs.readdirSync(DIST, { recursive: true }).map((name) => fs.statSync(path.join(DIST, name)));
  expect(files.reduce((sum, { size }) => sum + size, 0)).toBeLessThan(10 * 2 ** 20);
  expect(fs.readFileSync(path.join(DIST, 'LICENSES.txt'), 'utf8')).toMatch(/^zod \d.*Permission is hereby granted/ms);
});
