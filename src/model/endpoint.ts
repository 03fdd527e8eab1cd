import type { ModelSpec } from '../config/task.ts';
import { invalid, StageError } from '../core/result.ts';
import type { Emit } from '../events/event.ts';
import type { Env } from '../os/env.ts';
import { keyVariable, type Preset } from './presets.ts';

/** Where a model is, and what proves who is asking. */
export interface Endpoint {
  spec: ModelSpec;
  preset: Preset;
  /** `provider/name`. */
  name: string;
  url: URL;
  credentials: Record<string, string>;
}

export function resolveEndpoint(spec: ModelSpec, preset: Preset, env: Env, emit: Emit): Endpoint {
  const name = `${spec.provider}/${spec.name}`;
  const address = spec.base_url ?? preset.base_url ?? '';
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new StageError(invalid(`${name} needs the http or https URL of its API. Set model.base_url in the task.`));
  }
  const url = new URL(address);
  if (url.username || url.password || url.search) {
    throw new StageError(
      invalid('model.base_url may not hold a password or a query. Name the key with model.api_key_env.'),
    );
  }
  if (spec.base_url === undefined && preset.ambient_url && env[preset.ambient_url]) {
    const remedy = 'To send requests elsewhere, set model.base_url and model.api_key_env in the task.';
    emit({ type: 'warning', message: `${preset.ambient_url} is ignored: ${name} is called at ${url.host}. ${remedy}` });
  }
  const variable = keyVariable(spec);
  if (variable === undefined) return { spec, preset, name, url, credentials: {} };
  const key = readKey(variable, name, env);
  const credentials = preset.key_header ? { [preset.key_header]: key } : { authorization: `Bearer ${key}` };
  return { spec, preset, name, url, credentials };
}

function readKey(variable: string, model: string, env: Env): string {
  const key = env[variable]?.trim();
  if (!key) {
    const remedy = 'Set it, or name another variable with model.api_key_env.';
    throw new StageError(invalid(`${variable} is not set, and ${model} needs a key. ${remedy}`));
  }
  if (/[^ -~]/.test(key)) {
    throw new StageError(
      invalid(`${variable} holds a line break or a character that no key has. Set it to the key alone.`),
    );
  }
  return key;
}
