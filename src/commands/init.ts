import fs from 'node:fs';
import path from 'node:path';
import { loadConfig } from '../config/load.ts';
import { readModelFlag } from '../config/model.ts';
import { starterPolicy, starterTask } from '../config/starters.ts';
import type { ModelSpec } from '../config/task.ts';
import { filesAt, findToolchain } from '../config/toolchain/detect.ts';
import { findRegistries } from '../config/toolchain/registries.ts';
import type { Toolchain } from '../config/toolchain/toolchain.ts';
import { invalid, messageOf, StageError } from '../core/result.ts';
import { openGit } from '../git/git.ts';
import { keyVariable, PRESETS } from '../model/presets.ts';
import { privateAmong } from '../net/private-hosts.ts';
import type { Resolver } from '../net/route.ts';
import { type Env, trustedEnv } from '../os/env.ts';
import { errorCode, inside, readIfExists } from '../os/files.ts';
import { installed } from '../os/installation.ts';
import { remoteOf } from '../publishing/forge.ts';
import { checkoutOf } from '../runtime/context.ts';
import { detectForge, type ForgeName, STARTERS } from './init/forges.ts';
import { findSource, parseSource, type RunnerSource, rawUrl } from './init/source.ts';

const DEFAULT_MODEL = 'anthropic/claude-sonnet-5-5';
const UNKNOWN_FORGE =
  'These files are for GitHub. If `origin` is not, delete them and add `--forge gitlab` or `gitea`.';
const LAST_STEP = 'Commit these files to the default branch, then comment `/runner plan` on an issue.';

export interface InitOptions {
  cwd: string;
  workspace?: string;
  /** `provider/name`. */
  model?: string;
  /** In place of the one that `origin` points to. */
  forge?: ForgeName;
  /** The repository that CI gets the runner from, in place of the one that this copy came from. */
  from?: string;
  env: Env;
  /** Looks up the registries' addresses, in place of DNS. */
  resolver?: Resolver;
  /** The runner's package, in place of this one. */
  installation?: string;
}

export interface InitResult {
  /** Relative to the workspace. */
  written: string[];
  /** Files that were already there, and are untouched. */
  kept: string[];
  /** What was done, and the next steps. */
  summary: string;
}

/** Writes a task, a policy and a pipeline that fit the repository and its forge. It overwrites nothing. */
export async function init(options: InitOptions): Promise<InitResult> {
  const { cwd, env, from, installation = installed('.') } = options;
  const root = checkoutOf(options);
  const shown = (name: string): string => path.relative(cwd, path.join(root, name));
  const remote = await remoteOf(openGit(root, trustedEnv(env, root)));
  const forge = options.forge ?? detectForge(remote, filesAt(root));
  const source =
    from === undefined
      ? ifUsable(await findSource(installation, trustedEnv(env, root)), forge, remote)
      : parseSource(from);
  const ci = STARTERS[forge ?? 'github'](filesAt(root));
  const [task, policy] = [`${ci.folder}/runner/resolve.yaml`, `${ci.folder}/runner/policy.yaml`];
  const taskFile = path.join(root, task);
  const own = fs.existsSync(taskFile) ? await loadConfig({ task: taskFile, needsModel: false, cwd, env }) : undefined;
  const model =
    own?.task.model?.plan ?? forTaskFile((await readModelFlag(options.model ?? DEFAULT_MODEL, cwd)).plan, taskFile);
  const toolchain = findToolchain(filesAt(root));
  const registries = findRegistries(toolchain?.ecosystem, filesAt(root), env);
  const privateHosts = own ? [] : await privateAmong(registries.hosts, options.resolver);
  const secrets = [secretFor(model) ?? [], (own?.task ?? registries).setup_env ?? []].flat();
  const needs = { task, secrets, variables: registries.env, toolchain, source };
  const files = {
    [task]: schemaLine('task', root, task, source) + starterTask(model, path.basename(policy), toolchain, registries),
    // A task that is already there has chosen its own policy.
    ...(!own && {
      [policy]: schemaLine('policy', root, policy, source) + starterPolicy(policy, ci.protect, privateHosts),
    }),
    ...ci.files(needs),
  };
  const written = Object.entries(files).flatMap(([name, text]) => (create(path.join(root, name), text) ? [name] : []));
  const kept = Object.keys(files).filter((name) => !written.includes(name));

  const answers = readIfExists(path.join(root, ci.pipeline))?.includes(task);
  const steps = [
    ...(!forge && /^[^/]/.test(remote) ? [UNKNOWN_FORGE] : []),
    ...(written.includes(task) ? taskSteps(model, toolchain, env, ci.token) : []),
    ...(privateHosts.length > 0 ? [privateStep(privateHosts, written.includes(policy))] : []),
    `Try the set-up and the tests: runner check ${shown(task)} --run`,
    ...(written.includes(ci.pipeline) && !source ? [placeholderStep(shown(ci.pipeline))] : []),
    ...(written.includes(ci.pipeline) ? [...ci.steps(needs), LAST_STEP] : []),
    ...(answers ? [] : [`${shown(ci.pipeline)} does not run this task. Rename it, and run \`runner init\` again.`]),
  ];
  const summary = [
    ...written.map((name) => `Wrote ${shown(name)}`),
    ...kept.map((name) => `Kept ${shown(name)}, which was already there`),
    '\nNext:',
    ...steps.map((step, index) => `${index + 1}. ${step}`),
  ];
  return { written, kept, summary: summary.join('\n') };
}

/** GitHub takes Actions only from its own server or from github.com. */
function ifUsable(
  source: RunnerSource | undefined,
  forge: ForgeName | undefined,
  remote: string,
): RunnerSource | undefined {
  if (!source || (forge ?? 'github') !== 'github') return source;
  return ['github.com', remote.split('/')[0]].includes(new URL(source.server).hostname) ? source : undefined;
}

const placeholderStep = (pipeline: string): string =>
  `OWNER in ${pipeline} is a placeholder, since this copy of the runner does not say where CI can get it. Name a ` +
  'repository that holds gated-runner there, or delete the file and run `runner init --from OWNER/NAME@REF`.';

/** For editors. A path in the repository works for everyone who has installed its packages, and an address for most. */
function schemaLine(name: string, root: string, file: string, source?: RunnerSource): string {
  const schema = `schemas/${name}.json`;
  const own = [path.join(root, 'node_modules/gated-runner', schema), installed(schema)].find(
    (one) => fs.existsSync(one) && inside(root, one),
  );
  const elsewhere = source ? rawUrl(source, schema) : installed(schema);
  return `# yaml-language-server: $schema=${own ? path.relative(path.dirname(path.join(root, file)), own) : elsewhere}\n`;
}

/** A cloud is reached through a log-in step, unless the task names a variable. */
const secretFor = (model: ModelSpec): string | undefined =>
  model.provider !== 'replay' && PRESETS[model.provider].cloud ? model.api_key_env : keyVariable(model);

function forTaskFile(model: ModelSpec, taskFile: string): ModelSpec {
  if (model.provider === 'replay') return { ...model, name: path.relative(path.dirname(taskFile), model.name) };
  const preset = PRESETS[model.provider];
  if (preset.base_url || preset.cloud) return model;
  // The name is reserved and never resolves, so no key goes anywhere until a person fills it in.
  return { ...model, base_url: 'https://fill-in.invalid/v1', api_key_env: preset.key ?? 'MODEL_API_KEY' };
}

/** False where the name is taken, even by a dangling symlink. */
function create(file: string, text: string): boolean {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { flag: 'wx' });
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST' && (error as NodeJS.ErrnoException).syscall === 'open') return false;
    throw new StageError(invalid(`Cannot write ${file}: ${messageOf(error)}. Fix that and run \`runner init\` again.`));
  }
}

function* taskSteps(model: ModelSpec, toolchain: Toolchain | undefined, env: Env, token: string): Generator<string> {
  yield toolchain
    ? `Read the task. It takes \`${toolchain.test}\` to be how this repository is tested.`
    : 'No test command was found at the root. Set `verify` in the task: until then, nothing checks a change.';
  if (model.base_url) yield "Set `model.base_url` in the task to your API's address.";
  const { cloud, login } = model.provider === 'replay' ? {} : PRESETS[model.provider];
  if (cloud)
    yield `Give each run, and the workflow, access to the cloud: ${login}. docs/providers.md lists the variables.`;
  const key = secretFor(model);
  if (key && !env[key]) yield `To run it on this machine, set ${key}.`;
  if (!env[token]) yield `To open pull requests from this machine, set ${token}. Plan and act work without it.`;
}

function privateStep(hosts: string[], listed: boolean): string {
  const fact = `The registry has a private address here (${hosts.join(', ')}).`;
  return listed
    ? `${fact} The policy allows that in \`network.private\`: make sure that it is yours.`
    : `${fact} List it in the policy's \`network.private\`.`;
}
