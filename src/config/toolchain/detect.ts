import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import { entriesOf } from '../../os/files.ts';
import { readText } from '../../os/repository.ts';
import { parseOrNothing } from '../json.ts';
import type { ProjectFiles, Toolchain } from './toolchain.ts';

export const filesAt = (root: string): ProjectFiles => ({
  has: (name) => fs.statSync(path.resolve(root, name), { throwIfNoEntry: false })?.isFile() ?? false,
  hasFolder: (name) => fs.existsSync(`${path.resolve(root, name)}/`),
  text: (name) => readText(path.resolve(root, name)),
  list: (folder) => entriesOf(path.resolve(root, folder)).map(({ name }) => `${folder}/${name}`),
});

/** Goes by the files at the top of the repository, and runs nothing. */
export function findToolchain(files: ProjectFiles): Toolchain | undefined {
  // Python comes late, because projects in other languages often keep a requirements.txt for their docs.
  return javascript(files) ?? compiled(files) ?? python(files) ?? make(files);
}

function javascript(files: ProjectFiles): Toolchain | undefined {
  const { has, text } = files;
  const { scripts, packageManager } = Object(parseOrNothing(text('package.json')));
  const tested = typeof scripts?.test === 'string' && !scripts.test.includes('no test specified');
  const uses = (manager: string, ...locks: string[]): boolean =>
    packageManager ? String(packageManager).startsWith(`${manager}@`) : locks.some(has);
  const pin = ['.nvmrc', '.node-version'].find(has);
  const node = pin ? [`uses: actions/setup-node@v6\nwith:\n  node-version-file: ${pin}`] : [];
  const toolchain = (install: string, test: string, ...steps: string[]): Toolchain => ({
    ecosystem: 'npm',
    setup: [install],
    test,
    steps: [...node, ...steps],
  });

  if (uses('bun', 'bun.lock', 'bun.lockb')) {
    const test = tested ? 'bun run test' : 'bun test';
    return toolchain('bun install --frozen-lockfile', test, 'run: npm install --global bun');
  }
  if (!tested) return undefined;
  if (uses('pnpm', 'pnpm-lock.yaml')) {
    const lock = has('pnpm-lock.yaml') ? '--frozen-lockfile' : '--no-lockfile';
    return toolchain(`pnpm install ${lock}`, 'pnpm test', 'run: npm install --global pnpm');
  }
  if (uses('yarn', 'yarn.lock')) {
    return has('.yarnrc.yml')
      ? toolchain('yarn install --immutable', 'yarn test', 'run: corepack enable')
      : toolchain('yarn install --frozen-lockfile', 'yarn test');
  }
  const install = has('package-lock.json') ? 'npm ci' : 'npm install --no-package-lock';
  return toolchain([install, ...npmFlagsInCi(files)].join(' '), 'npm test');
}

/** A project whose peer dependencies conflict installs only with the flag that its own CI passes. */
function npmFlagsInCi({ list, text }: ProjectFiles): string[] {
  const pipelines = [...list('.github/workflows'), ...list('.gitea/workflows'), '.gitlab-ci.yml'].map(text).join('\n');
  const installs = [...pipelines.matchAll(/^[^#\n]*\bnpm (?:ci|install|i)((?: +--[\w=-]+)+) *(?:$|[&;"'#])/gm)];
  const flags = installs.flatMap(([, given = '']) => given.split(' '));
  return ['--legacy-peer-deps', '--force'].filter((flag) => flags.includes(flag));
}

function python({ has, text }: ProjectFiles): Toolchain | undefined {
  const names = ['requirements', 'requirements-dev', 'requirements-test', 'dev-requirements', 'test-requirements'];
  const requirements = names.map((name) => `${name}.txt`).filter(has);
  const tables = tablesOf(text('pyproject.toml'));
  const packaged = has('setup.py') || 'project' in tables || 'build-system' in tables;
  if (!packaged && requirements.length === 0 && !['pyproject.toml', 'pytest.ini', 'tox.ini'].some(has))
    return undefined;

  const extra = keyForTests(Object(tables.project)['optional-dependencies']);
  const group = keyForTests(tables['dependency-groups']);
  const ecosystem = 'python';
  // pytest runs unittest's tests too.
  if (has('uv.lock')) {
    const chosen = `${extra ? ` --extra ${extra}` : ''}${group ? ` --group ${group}` : ''}`;
    const test = text('uv.lock').includes('name = "pytest"') ? 'uv run pytest' : 'uv run --with pytest pytest';
    return { ecosystem, setup: [`uv sync --locked${chosen}`], test, steps: ['run: pipx install uv'] };
  }
  if (has('poetry.lock')) {
    return { ecosystem, setup: ['poetry install'], test: 'poetry run pytest', steps: ['run: pipx install poetry'] };
  }
  const wanted = [
    ...requirements.map((file) => `-r ${file}`),
    ...(packaged ? [extra ? `-e '.[${extra}]'` : '-e .'] : []),
    ...(group ? [`--group ${group}`] : []),
  ];
  const setup = [
    "python3 -m venv .venv && echo '*' > .venv/.gitignore",
    ...(group ? [".venv/bin/pip install --quiet 'pip>=25.1'"] : []),
    ['.venv/bin/pip install --quiet pytest', ...wanted].join(' '),
  ];
  const steps = ['uses: actions/setup-python@v6\nwith:\n  python-version: 3.x'];
  return { ecosystem, setup, test: '.venv/bin/python -m pytest', steps };
}

/** A file that is broken says nothing here. Set-up will name its fault. */
function tablesOf(toml: string): Record<string, unknown> {
  try {
    return parse(toml.replace(/^\uFEFF/, ''));
  } catch {
    return {};
  }
}

/** The key of a table in pyproject.toml that lists what the tests need. */
const keyForTests = (table: unknown): string | undefined =>
  ['test', 'tests', 'testing', 'dev'].find((name) => name in Object(table));

/**
 * Set-up must pass on a base that does not compile, since fixing that may be the task. What it does compile, the
 * model and every round of checks need not.
 */
function compiled({ has }: ProjectFiles): Toolchain | undefined {
  if (has('go.mod')) {
    const steps = ['uses: actions/setup-go@v6\nwith:\n  go-version-file: go.mod'];
    return {
      ecosystem: 'go',
      setup: ['go mod download', 'go test -exec true ./... || true'],
      test: 'go test ./...',
      steps,
    };
  }
  if (has('Cargo.toml'))
    return { ecosystem: 'cargo', setup: ['cargo fetch', 'cargo test --no-run || true'], test: 'cargo test' };
  if (has('pom.xml')) {
    const test = `${has('mvnw') ? './mvnw' : 'mvn'} --batch-mode --no-transfer-progress test`;
    return { ecosystem: 'maven', setup: [`${test} -Dmaven.main.skip -Dmaven.test.skip`], test };
  }
  if (['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'].some(has)) {
    const gradle = `${has('gradlew') ? './gradlew' : 'gradle'} --no-daemon`;
    return { ecosystem: 'gradle', setup: [`${gradle} --quiet dependencies`], test: `${gradle} test` };
  }
  return undefined;
}

function make({ text }: ProjectFiles): Toolchain | undefined {
  const rules = ['GNUmakefile', 'makefile', 'Makefile'].map(text).join('\n');
  const target = ['test', 'check'].find((name) => new RegExp(`^${name} *:(?!=)`, 'm').test(rules));
  return target ? { setup: [], test: `make ${target}` } : undefined;
}
