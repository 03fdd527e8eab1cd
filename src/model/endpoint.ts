import type { ModelSpec } from '../config/task.ts';
import { invalid, StageError } from '../core/result.ts';
import type { Emit } from '../events/event.ts';
import type { Env } from '../os/env.ts';
import { keyVariable, type ProviderPreset } from './presets.ts';
import { createTransport } from './transport.ts';

const HEADERS = { 'content-type': 'application/json', 'user-agent': 'gated-runner' };

/** Where a model's requests go, and with which credentials. */
export interface ModelEndpoint {
  spec: ModelSpec;
  preset: ProviderPreset;
  /** `provider/name`. */
  name: string;
  url: URL;
  credentials: Record<string, string>;
  /** Sends a request with the credentials, through the job's proxy. */
  fetch: typeof fetch;
}

export function resolveEndpoint(spec: ModelSpec, preset: ProviderPreset, env: Env, emit: Emit): ModelEndpoint {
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
  if (spec.base_url === undefined && preset.url_variable && env[preset.url_variable]) {
    const remedy = 'To send requests elsewhere, set model.base_url and model.api_key_env in the task.';
    emit({
      type: 'warning',
      message: `${preset.url_variable} is ignored: ${name} is called at ${url.host}. ${remedy}`,
    });
  }
  const variable = keyVariable(spec);
  const key = variable && readKey(variable, name, env);
  const credentials: Record<string, string> = key
    ? { [preset.key_header ?? 'authorization']: preset.key_header ? key : `Bearer ${key}` }
    : {};
  const transport = createTransport(env, url);
  const send: typeof fetch = (target, init) => {
    // The SDKs add any headers that they find in the process's environment, so only this one is passed on.
    const version = new Headers(init?.headers).get('anthropic-version');
    return transport(target, {
      ...init,
      headers: { ...HEADERS, ...(version && { 'anthropic-version': version }), ...credentials },
    });
  };
  return { spec, preset, name, url, credentials, fetch: send };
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
