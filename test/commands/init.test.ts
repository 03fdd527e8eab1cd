import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { init } from '../../src/commands/init.ts';
import { loadConfig } from '../../src/config/load.ts';
import { need } from '../support/programs.ts';
import { git, read, repository } from '../support/scratch.ts';

const TASK = '.github/runner/resolve.yaml';
const POLICY = '.github/runner/policy.yaml';
const WORKFLOW = '.github/workflows/runner.yml';
const tested = { scripts: { test: 'node --test' } };

const PROJECTS = [
  [{ 'package.json': tested, 'package-lock.json': {} }, ['npm ci', 'npm test']],
  [{ 'package.json': `\uFEFF${JSON.stringify(tested)}` }, ['npm install --no-package-lock', 'npm test']],
  [
    { 'package.json': { ...tested, packageManager: 'pnpm@10.0.0' }, 'yarn.lock': '' },
    ['pnpm install --frozen-lockfile', 'pnpm test'],
  ],
  [{ 'package.json': tested, 'yarn.lock': '' }, ['yarn install --frozen-lockfile', 'yarn test']],
  [{ 'package.json': tested, 'yarn.lock': '', '.yarnrc.yml': '' }, ['yarn install --immutable', 'yarn test']],
  [{ 'package.json': {}, 'bun.lock': '' }, ['bun install --frozen-lockfile', 'bun test']],
  [{ 'pyproject.toml': '[project]', 'requirements.txt': '' }, ['python3 -m pytest']],
  [{ 'setup.py': '', 'src/a.py': '' }, ['PYTHONPATH=src python3 -m pytest']],
  [{ 'pyproject.toml': '', 'uv.lock': '' }, ['uv run --with pytest pytest']],
  [{ 'pyproject.toml': '', 'poetry.lock': '' }, ['poetry install', 'poetry run pytest']],
  [{ 'go.mod': '', 'requirements.txt': '', 'package.json': '{ broken' }, ['go test ./...']],
  [{ 'Cargo.toml': '' }, ['cargo test']],
  [{ 'pom.xml': '', mvnw: '' }, ['./mvnw --batch-mode test']],
  [{ 'build.gradle.kts': '' }, ['gradle --no-daemon test']],
  [{ Makefile: 'test := 1\ncheck: all\n' }, ['make check']],
  [{ 'package.json': { scripts: { test: 'echo "Error: no test specified" && exit 1' } } }, []],
];

async function initialise(files, model) {
  const cwd = repository(files);
  const result = await init({ cwd, workspace: '.', model, env: {} });
  return { cwd, ...result, ...(await loadConfig({ task: TASK, cwd, env: {} })) };
}

test.each(PROJECTS)('%j is checked with %j', async (files, commands) => {
  const { task, written, warnings, summary } = await initialise(files);
  expect(written).toEqual([TASK, POLICY, WORKFLOW]);
  expect([task.verify, task.probes, warnings]).toEqual([commands, commands, []]);
  expect(summary).toContain(commands.at(-1) ?? 'No test command was found');
});

test('the workflow is the example one, and the summary admits its placeholder', async () => {
  const { cwd, summary } = await initialise({});
  expect(parse(read(cwd, WORKFLOW))).toEqual(
    parse(read(import.meta.dirname, '../../examples/github/issue-to-pull-request.yml')),
  );
  expect(summary).toMatch(/no published address.*OWNER\/gated-runner@v1.*placeholder/);
});

test('actionlint accepts every workflow', async (context) => {
  need(context, 'actionlint');
  const workflows = [];
  for (const [files] of PROJECTS) workflows.push(path.join((await initialise(files)).cwd, WORKFLOW));
  expect(execFileSync('actionlint', ['-shellcheck=', '-pyflakes=', ...workflows], { encoding: 'utf8' })).toBe('');
});

test.each([
  ['openrouter/vendor/model:free', { provider: 'openrouter', name: 'vendor/model:free' }, ['OPENROUTER_API_KEY']],
  ['ollama/small', { provider: 'ollama', name: 'small' }, []],
  ['openai-compatible/m', { name: 'm', base_url: 'https://fill-in.invalid/v1' }, ['MODEL_API_KEY']],
])('--model %s', async (flag, model, secrets) => {
  const { cwd, task } = await initialise({}, flag);
  expect(task.model.act).toMatchObject(model);
  expect(Object.keys(parse(read(cwd, WORKFLOW)).jobs.runner.steps.at(-1).env ?? {})).toEqual(secrets);
});

test.each([
  [{ 'package.json': tested, '.nvmrc': '18' }, 'node-version-file: .nvmrc'],
  [{ 'pyproject.toml': '[project]\n[project.optional-dependencies]\ndocs = []\ntest = []\n' }, "-e '.[test]'"],
  [{ 'pyproject.toml': '[project]\n[project.optional-dependencies]\ndocs = []\n[tool.x]\ntest = 1' }, '-e .\n'],
])('the workflow for %j has %s', async (files, step) => {
  expect(read((await initialise(files)).cwd, WORKFLOW)).toContain(step);
});

test('it fits what it writes to the files that it keeps', async () => {
  const withTask = await initialise({ [TASK]: { prompt: 'Fix it', model: 'openai/gpt-6-sol' } });
  expect(withTask.written).toEqual([WORKFLOW]);
  expect(read(withTask.cwd, WORKFLOW)).toContain('secrets.OPENAI_API_KEY');
  expect(withTask.summary).not.toContain('does not run this task');
  expect((await initialise({ [WORKFLOW]: 'name: Other' })).summary).toContain('does not run this task');
});

test('a replay is still found from the task file', async () => {
  const { cwd, task } = await initialise({}, 'replay/turns.json');
  expect(task.model.act.name).toBe(path.join(cwd, 'turns.json'));
});

test('it writes at the root of the repository, and overwrites nothing', async () => {
  const root = repository({ [POLICY]: 'sandbox: required', '.github/workflows/ci.yml': '', 'src/a.js': '' });
  fs.symlinkSync('../../elsewhere', path.join(root, WORKFLOW));
  const options = { cwd: path.join(root, 'src'), env: {} };
  const first = await init(options);
  expect(first).toMatchObject({ written: [TASK], kept: [POLICY, WORKFLOW] });
  expect(first.summary).toContain(`runner check ../${TASK}`);
  expect(read(root, POLICY)).toBe('sandbox: required');
  expect(fs.existsSync(path.join(root, 'elsewhere'))).toBe(false);
  expect((await init(options)).written).toEqual([]);
});

test.each([
  [{ 'web/a.js': '' }, { workspace: 'web' }, /must be the root/],
  [{}, { workspace: 'gone' }, /does not exist/],
  [{}, { workspace: '.', model: 'antropic/claude' }, /Did you mean "anthropic"/],
  [{ '.github': 'a file' }, { workspace: '.' }, /Cannot write/],
])('%j with %j is refused', async (files, options, message) => {
  const cwd = repository(files);
  await expect(init({ cwd, env: {}, ...options })).rejects.toThrow(message);
  expect(git(cwd, 'status', '--porcelain')).toBe('');
});
