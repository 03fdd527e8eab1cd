import fs from 'node:fs';
import path from 'node:path';
import { digestOf } from '../core/digest.ts';
import { invalid, StageError } from '../core/result.ts';
import type { Layer, Policy, Settings } from '../gate/policy.ts';
import type { Env } from '../os/env.ts';
import { installed } from '../os/installation.ts';
import { forDigest, POLICY_KEYS } from './digest.ts';
import { allOrProblems, openDocument, readNamedFile, validate } from './document.ts';
import { byPoint, mergeHooks } from './hooks.ts';
import { type Key, valueAt } from './outline.ts';
import { BY_OPERATION, policySchema } from './policy-schema.ts';
import { applySwitches } from './switches.ts';
import type { Hooks } from './task.ts';
import { displayName } from './text.ts';
import { ineffectiveHooks, ineffectiveSettings, warningsOf } from './warnings.ts';

const BUILT_IN = ['default', 'read-only', 'strict', 'trusted'];

export interface PolicyOptions {
  /** Built-in names, and files from `cwd`. With none, the built-in `default`. */
  policy?: string[];
  /** Layers on top of those, or of `default`. One that says the same as an earlier layer is left out. */
  addedPolicy?: string[];
  /** What messages call a policy that was copied to a temporary file, by that file's path. */
  policyNames?: Record<string, string>;
  yes?: boolean;
  cwd: string;
  env: Env;
}

export interface LoadedPolicy {
  policy: Policy;
  hooks: Hooks;
  /** Real paths of the policies and their signers files. */
  files: string[];
  digest: string;
  warnings: string[];
}

interface LoadedLayer extends Pick<LoadedPolicy, 'hooks' | 'files' | 'warnings'> {
  settings: Settings;
  source: Layer['source'];
  digested: Settings & { hooks: Hooks };
}

export async function loadPolicy(options: PolicyOptions): Promise<LoadedPolicy> {
  const references = options.policy?.length ? options.policy : ['default'];
  const unique = new Set(references.map((reference) => resolvePolicy(reference, options.cwd)));
  const added = [...(options.addedPolicy ?? []), ...machinePolicy(options)].map((one) =>
    resolvePolicy(one, options.cwd),
  );
  const loaded = await allOrProblems([...unique, ...added].map((reference) => loadLayer(reference, options)));
  const layers = withoutRepeats(loaded, unique.size);
  const digested = layers.map((layer) => layer.digested);
  return {
    policy: layers.map(({ settings, source }) => ({ ...settings, source })),
    hooks: mergeHooks(layers.map((layer) => layer.hooks)),
    files: loaded.flatMap((layer) => layer.files),
    digest: digestOf({
      layers: digested.map(({ hooks: _, ...settings }) => settings),
      hooks: mergeHooks(digested.map(({ hooks }) => hooks)),
    }),
    warnings: layers.flatMap((layer) => layer.warnings),
  };
}

function machinePolicy({ env, cwd }: PolicyOptions): string[] {
  const reference = env.GATED_RUNNER_POLICY?.trim();
  if (!reference) return [];
  const resolved = resolvePolicy(reference, cwd);
  if (BUILT_IN.includes(resolved) || fs.existsSync(resolved)) return [resolved];
  throw new StageError(
    invalid(`GATED_RUNNER_POLICY names ${resolved}, which does not exist. Correct it, or unset it.`),
  );
}

/** From the layer at `first` on, drops the layers and hooks that came before, so that no hook fires twice. */
function withoutRepeats(layers: LoadedLayer[], first: number): LoadedLayer[] {
  return layers.flatMap((layer, index) => {
    if (index < first) return layer;
    const earlier = layers.slice(0, index);
    const same = (a: unknown, b: unknown): boolean => digestOf(a) === digestOf(b);
    if (earlier.some(({ settings, hooks }) => same([settings, hooks], [layer.settings, layer.hooks]))) return [];
    const known = mergeHooks(earlier.map(({ hooks }) => hooks));
    return {
      ...layer,
      hooks: byPoint((point) => layer.hooks[point].filter((hook) => !known[point].some((one) => same(one, hook)))),
    };
  });
}

/** A built-in name, or else an absolute path. The name wins, so that no file in a repository can pose as `strict`. */
export function resolvePolicy(reference: string, from: string): string {
  return BUILT_IN.find((name) => name === reference.toLowerCase()) ?? path.resolve(from, reference);
}

async function loadLayer(reference: string, options: PolicyOptions): Promise<LoadedLayer> {
  const builtIn = BUILT_IN.includes(reference);
  const file = builtIn ? builtInFile(reference) : reference;
  const name = options.policyNames?.[reference] ?? (builtIn ? reference : displayName(file, options.cwd));
  if (!fs.existsSync(file)) throw await missing(name);

  const document = await openDocument(file, name);
  const signers = readNamedFile(document, ['approvals', 'signers'], options.cwd);
  const { $schema: _, hooks, ...written } = await validate(document, policySchema(), signers.problems);
  const sets = (key: Key): boolean => valueAt(document.value, key) !== undefined;
  written.approvals.signers = signers.text;
  // `{ set: deny }` alone must not send every read to a default_decision that nobody chose.
  if (!sets(['default_decision'])) written.default_by_operation = { ...BY_OPERATION, ...written.default_by_operation };

  const { settings, origins } = applySwitches(written, sets, options);
  return {
    settings,
    source: (key) => origins.get(key.join('.')) ?? (sets(key) ? `${name}:${document.locate(key).line}` : name),
    hooks,
    // A built-in file changes with the runner, so none of its later keys count.
    digested: forDigest({ ...settings, hooks }, builtIn ? {} : document.value, POLICY_KEYS),
    files: [fs.realpathSync(file), ...signers.files],
    warnings: builtIn
      ? []
      : await warningsOf(document, [...ineffectiveSettings(document, settings), ...ineffectiveHooks(hooks)]),
  };
}

function builtInFile(name: string): string {
  const file = installed(`policies/${name}.yaml`);
  if (fs.existsSync(file)) return file;
  throw new StageError(
    invalid(`The built-in policy "${name}" is missing from this installation. Install the runner again.`),
  );
}

async function missing(name: string): Promise<StageError> {
  if (path.extname(name)) return new StageError(invalid(`The policy ${name} does not exist. Check the path.`));
  const { suggest } = await import('./suggest.ts');
  return new StageError(
    invalid(`The policy ${name} is neither a file nor a built-in one. ${suggest(path.basename(name), BUILT_IN)}`),
  );
}
