import fs from 'node:fs';
import path from 'node:path';
import { parseOrNothing } from './json.ts';

/** How a repository runs its tests. */
export interface Toolchain {
  /** In order, from a fresh checkout. */
  commands: string[];
  /** What those commands download from. */
  hosts: string[];
  /** Workflow steps, as YAML, for what GitHub's Ubuntu runners lack. */
  setup: string[];
  /** What a person may still have to do. */
  caveat?: string;
}

interface Files {
  has(name: string): boolean;
  hasFolder(name: string): boolean;
  /** Empty where there is no such file. */
  text(name: string): string;
}

const NPM = ['registry.npmjs.org'];
const PYPI = ['pypi.org', 'files.pythonhosted.org'];
const MAVEN = ['repo.maven.apache.org'];
const GRADLE = ['services.gradle.org', 'plugins.gradle.org', 'plugins-artifacts.gradle.org'];

const toolchain = (commands: string[], hosts: string[], ...setup: string[]): Toolchain => ({ commands, hosts, setup });

function javascript({ has, text }: Files): Toolchain | undefined {
  const { scripts, packageManager } = Object(parseOrNothing(text('package.json')));
  const tested = typeof scripts?.test === 'string' && !scripts.test.includes('no test specified');
  const uses = (manager: string, ...locks: string[]): boolean =>
    packageManager ? String(packageManager).startsWith(`${manager}@`) : locks.some(has);

  if (uses('bun', 'bun.lock', 'bun.lockb')) {
    return toolchain(
      ['bun install --frozen-lockfile', tested ? 'bun run test' : 'bun test'],
      NPM,
      'run: npm install --global bun',
    );
  }
  if (!tested) return undefined;
  if (uses('pnpm', 'pnpm-lock.yaml')) {
    return toolchain(['pnpm install --frozen-lockfile', 'pnpm test'], NPM, 'run: npm install --global pnpm');
  }
  if (uses('yarn', 'yarn.lock')) {
    const hosts = [...NPM, 'registry.yarnpkg.com'];
    return has('.yarnrc.yml')
      ? toolchain(['yarn install --immutable', 'yarn test'], [...hosts, 'repo.yarnpkg.com'], 'run: corepack enable')
      : toolchain(['yarn install --frozen-lockfile', 'yarn test'], hosts);
  }
  return toolchain([has('package-lock.json') ? 'npm ci' : 'npm install --no-package-lock', 'npm test'], NPM);
}

function withPinnedNode(found: Toolchain | undefined, { has }: Files): Toolchain | undefined {
  const pin = ['.nvmrc', '.node-version'].find(has);
  if (!found || !pin) return found;
  return { ...found, setup: [`uses: actions/setup-node@v6\nwith:\n  node-version-file: ${pin}`, ...found.setup] };
}

function python({ has, hasFolder, text }: Files): Toolchain | undefined {
  const requirements = ['requirements.txt', 'requirements-dev.txt'].filter(has);
  const packaged = has('setup.py') || /^\[(project|build-system)\]/m.test(text('pyproject.toml'));
  if (!packaged && requirements.length === 0 && !['pyproject.toml', 'pytest.ini', 'tox.ini'].some(has))
    return undefined;

  // pytest runs unittest's tests too.
  if (has('uv.lock')) return toolchain(['uv run --with pytest pytest'], PYPI, 'run: pipx install uv');
  if (has('poetry.lock')) return toolchain(['poetry install', 'poetry run pytest'], PYPI, 'run: pipx install poetry');
  const extras =
    /^\[project\.optional-dependencies\][\s\S]*?(?=^\[|(?![\s\S]))/m.exec(text('pyproject.toml'))?.[0] ?? '';
  const extra = ['test', 'tests', 'testing', 'dev'].find((name) => new RegExp(`^${name} *=`, 'm').test(extras));
  const own = packaged ? [extra ? `-e '.[${extra}]'` : '-e .'] : [];
  const install = ['pip install pytest', ...requirements.map((file) => `-r ${file}`), ...own];
  const setup = ['uses: actions/setup-python@v6\nwith:\n  python-version: 3.x', `run: ${install.join(' ')}`];
  // An editable install imports from where it was made, and checks may run in a worktree or a copy.
  return toolchain([`${hasFolder('src') ? 'PYTHONPATH=src ' : ''}python3 -m pytest`], [], ...setup);
}

function compiled({ has }: Files): Toolchain | undefined {
  if (has('go.mod')) {
    const hosts = ['proxy.golang.org', 'sum.golang.org'];
    return toolchain(['go test ./...'], hosts, 'uses: actions/setup-go@v6\nwith:\n  go-version-file: go.mod');
  }
  if (has('Cargo.toml')) return toolchain(['cargo test'], ['index.crates.io', 'static.crates.io']);
  if (has('pom.xml')) return java(`${has('mvnw') ? './mvnw' : 'mvn'} --batch-mode test`, MAVEN);
  if (['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'].some(has)) {
    return java(`${has('gradlew') ? './gradlew' : 'gradle'} --no-daemon test`, [...MAVEN, ...GRADLE]);
  }
  return undefined;
}

const java = (command: string, hosts: string[]): Toolchain => ({
  ...toolchain([command], hosts),
  caveat: 'Java ignores HTTPS_PROXY, the only way out of the sandbox. Give the build that proxy, or run it offline.',
});

function make({ text }: Files): Toolchain | undefined {
  const rules = ['GNUmakefile', 'makefile', 'Makefile'].map(text).join('\n');
  const target = ['test', 'check'].find((name) => new RegExp(`^${name} *:(?!=)`, 'm').test(rules));
  return target ? toolchain([`make ${target}`], []) : undefined;
}

/** Goes by the files at the top of the repository, and runs nothing. */
export function findToolchain(root: string): Toolchain | undefined {
  const stat = (name: string): fs.Stats | undefined => fs.statSync(path.join(root, name), { throwIfNoEntry: false });
  const files: Files = {
    has: (name) => stat(name)?.isFile() ?? false,
    hasFolder: (name) => stat(name)?.isDirectory() ?? false,
    text: (name) => (files.has(name) ? fs.readFileSync(path.join(root, name), 'utf8') : ''),
  };
  // Python comes late, because projects in other languages often keep a requirements.txt for their docs.
  return withPinnedNode(javascript(files), files) ?? compiled(files) ?? python(files) ?? make(files);
}
