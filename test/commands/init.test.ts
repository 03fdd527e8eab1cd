import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { init } from '../../src/commands/init.ts';
import { loadConfig } from '../../src/config/load.ts';
import { need } from '../support/programs.ts';
import { git, read, repository, scratch } from '../support/scratch.ts';

const TASK = '.github/runner/resolve.yaml';
const POLICY = '.github/runner/policy.yaml';
const WORKFLOW = '.github/workflows/runner.yml';
const tested = { scripts: { test: 'node --test' } };
const VENV = "python3 -m venv .venv && echo '*' > .venv/.gitignore";
const [PIP, PYTEST] = ['.venv/bin/pip install --quiet', '.venv/bin/python -m pytest'];
const MAVEN = './mvnw --batch-mode --no-transfer-progress test';

const resolver = async (host) => [host.endsWith('.corp') ? '10.0.0.7' : '93.184.216.34'];

const PROJECTS = [
  [{ 'package.json': tested, 'package-lock.json': {} }, ['npm ci', 'npm test']],
  [{ 'package.json': `\uFEFF${JSON.stringify(tested)}` }, ['npm install --no-package-lock', 'npm test']],
  [
    { 'package.json': tested, '.github/workflows/ci.yml': '- run: npm install --legacy-peer-deps\r\n' },
    ['npm install --no-package-lock --legacy-peer-deps', 'npm test'],
  ],
  [
    {
      'package.json': tested,
      'package-lock.json': '',
      '.github/workflows/ci.yml':
        '- npm ci --no-audit --force && npm test\n# npm ci --legacy-peer-deps\n- npm i --legacy-peer-deps tool',
    },
    ['npm ci --force', 'npm test'],
  ],
  [
    { 'package.json': { ...tested, packageManager: 'pnpm@10.0.0' }, 'yarn.lock': '' },
    ['pnpm install --no-lockfile', 'pnpm test'],
  ],
  [{ 'package.json': tested, 'yarn.lock': '' }, ['yarn install --frozen-lockfile', 'yarn test']],
  [{ 'package.json': tested, 'yarn.lock': '', '.yarnrc.yml': '' }, ['yarn install --immutable', 'yarn test']],
  [{ 'package.json': {}, 'bun.lock': '' }, ['bun install --frozen-lockfile', 'bun test']],
  [
    { 'pyproject.toml': '[project]\n[project.optional-dependencies]\ndocs = []\ntest = []', 'requirements.txt': '' },
    [VENV, `${PIP} pytest -r requirements.txt -e '.[test]'`, PYTEST],
  ],
  [
    { 'pyproject.toml': '[project]\n[project.optional-dependencies]\ndocs = []\n[dependency-groups]\ndev = []' },
    [VENV, `${PIP} 'pip>=25.1'`, `${PIP} pytest -e . --group dev`, PYTEST],
  ],
  [{ 'pyproject.toml': '[project]\noptional-dependencies.tests = []' }, [VENV, `${PIP} pytest -e '.[tests]'`, PYTEST]],
  [{ 'pyproject.toml': '', 'uv.lock': '' }, ['uv sync --locked', 'uv run --with pytest pytest']],
  [
    { 'pyproject.toml': '[dependency-groups]\ntests = []', 'uv.lock': 'name = "pytest"' },
    ['uv sync --locked --group tests', 'uv run pytest'],
  ],
  [{ 'pyproject.toml': '', 'poetry.lock': '' }, ['poetry install', 'poetry run pytest']],
  [
    { 'go.mod': '', 'requirements.txt': '', 'package.json': '{ broken' },
    ['go mod download', 'go test -exec true ./... || true', 'go test ./...'],
  ],
  [{ 'Cargo.toml': '' }, ['cargo fetch', 'cargo test --no-run || true', 'cargo test']],
  [{ 'pom.xml': '', mvnw: '' }, [`${MAVEN} -Dmaven.main.skip -Dmaven.test.skip`, MAVEN]],
  [{ 'build.gradle.kts': '' }, ['gradle --no-daemon --quiet dependencies', 'gradle --no-daemon test']],
  [{ Makefile: 'test := 1\ncheck: all\n' }, ['make check']],
  [{ 'package.json': { scripts: { test: 'echo "Error: no test specified" && exit 1' } } }, []],
];

async function initialise(files, model, { home = {}, ...env } = {}) {
  const cwd = repository(files);
  const result = await init({
    cwd,
    workspace: '.',
    model,
    env: { HOME: scratch(home), ...env },
    resolver,
    installation: scratch(),
  });
  return { cwd, ...result, ...(await loadConfig({ task: TASK, cwd, env: {} })) };
}

test.each(PROJECTS)('%j is checked with %j', async (files, commands) => {
  const { task, policy, written, warnings, summary } = await initialise(files);
  expect(written).toEqual([TASK, POLICY, WORKFLOW]);
  expect([task.verify, task.rehearse, warnings]).toEqual([commands.slice(-1), true, []]);
  expect(policy.at(-1).approvals.short).toBe(true);
  expect(task.setup ?? []).toEqual(commands.slice(0, -1));
  expect(summary).toContain(commands.at(-1) ?? 'No test command was found');
});

test('the workflow is the example one, and the summary admits its placeholder', async () => {
  const { cwd, summary } = await initialise({});
  expect(parse(read(cwd, WORKFLOW))).toEqual(
    parse(read(import.meta.dirname, '../../examples/github/issue-to-pull-request.yml')),
  );
  expect(summary).toMatch(/OWNER in .*runner.yml is a placeholder.*--from/);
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

test('the workflow installs the pinned Node', async () => {
  const { cwd } = await initialise({ 'package.json': tested, '.nvmrc': '18' });
  expect(read(cwd, WORKFLOW)).toContain('node-version-file: .nvmrc');
});

const npm = { 'package.json': tested };
const pom = '<url>https://site.example</url><repositories><url>https://libs.corp/maven</url></repositories>';

test.each([
  [npm, {}, ['registry.npmjs.org']],
  [
    npm,
    { home: { '.npmrc': 'registry=https://npm.corp:4873/\n@a:registry=https://a.example/' } },
    ['npm.corp:4873', 'a.example'],
  ],
  [
    { ...npm, '.npmrc': 'registry=https://own.example' },
    { home: { '.npmrc': 'registry=https://npm.corp' } },
    ['own.example'],
  ],
  [{ 'setup.py': '' }, { home: { '.config/pip/pip.conf': 'index-url = https://pip.corp/simple' } }, ['pip.corp']],
  [
    { 'go.mod': '' },
    { GOPROXY: 'https://go.corp,https://proxy.golang.org|direct' },
    ['go.corp', 'proxy.golang.org', 'sum.golang.org'],
  ],
  [
    { 'Cargo.toml': '', '.cargo/config.toml': 'registry = "sparse+https://crates.corp/index/"' },
    {},
    ['index.crates.io', 'static.crates.io', 'crates.corp'],
  ],
  [
    { 'pom.xml': pom },
    { home: { '.m2/settings.xml': '<!-- <mirrors>https://old.corp</mirrors> -->' } },
    ['repo.maven.apache.org', 'libs.corp'],
  ],
  [
    {
      'build.gradle': '',
      'gradle/wrapper/gradle-wrapper.properties': 'distributionUrl=https\\://dist.corp/gradle.zip',
    },
    {},
    ['repo.maven.apache.org', 'plugins.gradle.org', 'plugins-artifacts.gradle.org', 'dist.corp'],
  ],
])('%j with %j downloads from %j', async (files, env, hosts) => {
  const { task, policy } = await initialise(files, undefined, env);
  expect(task.hosts).toEqual(hosts);
  expect(policy.at(-1).network.private).toEqual(hosts.filter((host) => host.includes('.corp')));
});

test("a registry's variables are passed on, and one with a secret only to setup", async () => {
  const env = { PIP_INDEX_URL: 'https://me:hunter2@pip.corp/', PIP_EXTRA_INDEX_URL: 'https://more.example/' };
  const { cwd, task, summary } = await initialise({ 'setup.py': '' }, undefined, env);
  expect(task).toMatchObject({ env: ['PIP_EXTRA_INDEX_URL'], setup_env: ['PIP_INDEX_URL'] });
  expect(read(cwd, WORKFLOW)).toContain('secrets.PIP_INDEX_URL');
  expect(summary).toContain('private address here (pip.corp)');
  expect([TASK, POLICY, WORKFLOW].map((file) => read(cwd, file)).join() + summary).not.toContain('hunter2');
  const withToken = await initialise({ ...npm, '.npmrc': '//registry.npmjs.org/:_authToken=${NPM_TOKEN}' });
  expect(withToken.task.setup_env).toEqual(['NPM_TOKEN']);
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
