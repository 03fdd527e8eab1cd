import { type Env, homeOf } from '../../os/env.ts';
import type { Ecosystem, ProjectFiles } from './toolchain.ts';

/** What a toolchain needs in order to download. */
export interface Registries {
  hosts: string[];
  /** The variables that name a registry. Those whose address holds a password are for set-up alone. */
  env: string[];
  setup_env: string[];
}

/** A variable, or files and the pattern of the text in them that holds the addresses. */
type RegistrySetting = string | [files: string[], pattern: RegExp];

interface RegistrySources {
  /** The public registry. */
  standard: string[];
  /** Settings that take its place, strongest first. */
  instead: RegistrySetting[];
  /** Settings that add to it. */
  also: RegistrySetting[];
}

const NPMRC = ['.npmrc', '~/.npmrc'];
const PIP = ['~/.config/pip/pip.conf', '~/.pip/pip.conf', '/etc/pip.conf'];
const REQUIREMENTS = ['requirements.txt', 'requirements-dev.txt'];
const GRADLE = ['build', 'settings'].flatMap((name) => [`${name}.gradle`, `${name}.gradle.kts`]);
const CENTRAL = 'repo.maven.apache.org';

const SOURCES: Record<Ecosystem, RegistrySources> = {
  npm: {
    standard: ['registry.npmjs.org'],
    instead: [
      ...['npm_config_registry', 'NPM_CONFIG_REGISTRY'],
      [['.yarnrc.yml'], /^npmRegistryServer:.*/gm],
      [NPMRC, /^registry *=.*/gm],
    ],
    also: ['COREPACK_NPM_REGISTRY', [NPMRC, /^@.*:registry *=.*/gm], [['yarn.lock'], /^ +resolved .*/gm]],
  },
  python: {
    standard: ['pypi.org', 'files.pythonhosted.org'],
    instead: [
      ...['PIP_INDEX_URL', 'UV_DEFAULT_INDEX', 'UV_INDEX_URL'],
      [REQUIREMENTS, /^(-i|--index-url)\b.*/gm],
      [PIP, /^index[-_]url.*/gm],
    ],
    also: [
      ...['PIP_EXTRA_INDEX_URL', 'UV_INDEX', 'UV_EXTRA_INDEX_URL'],
      [[...REQUIREMENTS, ...PIP], /^(--)?extra[-_]index[-_]url.*/gm],
      [['uv.lock', 'poetry.lock'], /\b(registry|url) = "[^"]*/g],
    ],
  },
  go: {
    standard: ['proxy.golang.org', 'sum.golang.org'],
    instead: ['GOPROXY', [['~/.config/go/env'], /^GOPROXY=.*/gm]],
    also: ['GOSUMDB', 'GONOSUMDB', 'GOPRIVATE', 'GOFLAGS'],
  },
  cargo: {
    standard: ['index.crates.io', 'static.crates.io'],
    instead: [],
    also: [[['.cargo/config.toml', '~/.cargo/config.toml'], /^(registry|index) *=.*/gm]],
  },
  maven: {
    standard: [CENTRAL],
    instead: [],
    also: [
      [['~/.m2/settings.xml'], /<mirrors>.*?<\/mirrors>/gs],
      [['pom.xml'], /<(r|pluginR)epositories>.*?<\/(r|pluginR)epositories>/gs],
      [['.mvn/wrapper/maven-wrapper.properties'], /^(distribution|wrapper)Url=.*/gm],
    ],
  },
  gradle: {
    standard: [CENTRAL, 'plugins.gradle.org', 'plugins-artifacts.gradle.org'],
    instead: [],
    also: [
      [GRADLE, /\bmaven\s*[{(][^})]*/g],
      [['gradle/wrapper/gradle-wrapper.properties'], /^distributionUrl=.*/gm],
    ],
  },
};

/** Where these hosts send a download on to. */
const REDIRECTS: Record<string, string[]> = {
  'pypi.org': ['files.pythonhosted.org'],
  'proxy.golang.org': ['sum.golang.org'],
  'services.gradle.org': ['github.com', 'release-assets.githubusercontent.com'],
};

/** Reads the toolchain's own settings, in the repository, under HOME and in the environment. */
export function findRegistries(ecosystem: Ecosystem | undefined, files: ProjectFiles, env: Env): Registries {
  if (!ecosystem) return { hosts: [], env: [], setup_env: [] };
  const { standard, instead, also } = SOURCES[ecosystem];
  const textsOf = (setting: RegistrySetting): string[] => {
    if (typeof setting === 'string') return [env[setting] ?? ''];
    const read = (name: string): string =>
      files.text(name.replace(/^~/, () => homeOf(env))).replace(/<!--.*?-->/gs, '');
    return setting[0].map((name) => read(name).match(setting[1])?.join('\n') ?? '');
  };
  const [main = standard] = instead
    .flatMap(textsOf)
    .map(hostsIn)
    .filter((hosts) => hosts.length > 0);
  const yarn = ecosystem === 'npm' && files.has('.yarnrc.yml') ? ['registry.yarnpkg.com', 'repo.yarnpkg.com'] : [];
  const hosts = [...main, ...also.flatMap(textsOf).flatMap(hostsIn), ...yarn];

  const variables = [...instead, ...also].filter((setting) => typeof setting === 'string').filter((name) => env[name]);
  const isSecret = (name: string): boolean => /:\/\/[^/]*@/.test(env[name] ?? '');
  const tokens = ecosystem === 'npm' ? files.text('.npmrc').match(/(?<=^[^#;\n]*:_\w+ *= *"?\$\{)\w+/gm) : null;
  return {
    hosts: [...new Set(hosts.flatMap((host) => [host, ...(REDIRECTS[host] ?? [])]))],
    env: variables.filter((name) => !isSecret(name)),
    setup_env: [...new Set([...variables.filter(isSecret), ...(tokens ?? [])])],
  };
}

/** A properties file escapes the colon. */
function hostsIn(text: string): string[] {
  const addresses = text.replaceAll('\\:', ':').match(/https?:\/\/[^\s/"'<,|]+/g) ?? [];
  const hosts = addresses.filter((address) => URL.canParse(address)).map((address) => new URL(address).host);
  return hosts.filter((host) => /^[\w.:[\]-]+$/.test(host));
}
