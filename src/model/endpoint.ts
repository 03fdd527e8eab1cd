import { expandEnv } from '../config/env.ts';
import type { ModelSpec } from '../config/task.ts';
import { invalid, StageError } from '../core/result.ts';
import type { Emit } from '../events/event.ts';
import type { Env } from '../os/env.ts';
import { findAuth } from './auth/find.ts';
import type { AuthOptions, ModelAuth } from './auth/token.ts';
import { type CloudSettings, cloudSettings } from './clouds.ts';
import type { ProviderPreset } from './presets.ts';
import { createTransport } from './transport.ts';

/** Where a model's requests go, and with which credentials. */
export interface ModelEndpoint {
  spec: ModelSpec;
  preset: ProviderPreset;
  /** `provider/name`. */
  name: string;
  url: URL;
  cloud?: CloudSettings;
  auth: ModelAuth;
  /** The headers for one request: the credentials, renewed if need be, and the task's own. */
  headers(signal: AbortSignal): Promise<Record<string, string>>;
  /** Goes through the job's proxy and follows no redirect. It adds no header. */
  fetch: typeof fetch;
}

export interface EndpointOptions extends AuthOptions {
  emit: Emit;
}

const BASE_HEADERS = { 'content-type': 'application/json', 'user-agent': 'gated-runner' };

/** Sends nothing. A missing URL or credential is a `StageError` with the status `invalid`. */
export async function resolveEndpoint(
  spec: ModelSpec,
  preset: ProviderPreset,
  options: EndpointOptions,
): Promise<ModelEndpoint> {
  const { env, emit } = options;
  const name = `${spec.provider}/${spec.name}`;
  const cloud = cloudSettings(spec, env);
  const url = parseBaseUrl(spec.base_url ?? cloud?.base_url ?? preset.base_url ?? '', name);
  if (spec.base_url === undefined && preset.url_variable && env[preset.url_variable]) {
    const remedy = 'To send requests elsewhere, set model.base_url and model.api_key_env in the task.';
    emit({
      type: 'warning',
      message: `${preset.url_variable} is ignored: ${name} is called at ${url.host}. ${remedy}`,
    });
  }
  const own = taskHeaders(spec, env);
  const auth = await findAuth(spec, preset, options);
  return {
    spec,
    preset,
    name,
    url,
    cloud,
    auth,
    headers: async (signal) => ({ ...BASE_HEADERS, ...(await auth.headers(signal)), ...own }),
    fetch: options.fetch ?? createTransport(env, url),
  };
}

function parseBaseUrl(address: string, model: string): URL {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new StageError(invalid(`${model} needs the http or https URL of its API. Set model.base_url in the task.`));
  }
  const url = new URL(address);
  if (url.username || url.password || url.search) {
    throw new StageError(
      invalid('model.base_url may not hold a password or a query. Name the key with model.api_key_env.'),
    );
  }
  return url;
}

function taskHeaders({ headers = {} }: ModelSpec, env: Env): Record<string, string> {
  const expanded = Object.entries(headers).map(([name, template]) => {
    const value = expandEnv(template, env).trim();
    if (!/[^ -~]/.test(value)) return [name.toLowerCase(), value];
    throw new StageError(
      invalid(`model.headers.${name} holds a line break or a character that is not ASCII. Remove it.`),
    );
  });
  return Object.fromEntries(expanded);
}
