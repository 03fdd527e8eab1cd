import type { ModelSpec } from '../../config/task.ts';
import type { Env } from '../../os/env.ts';
import { azureCli } from './azure-cli.ts';
import { anthropicFederation, entraFederation, openAiFederation } from './federation.ts';
import { googleCredentials } from './google.ts';
import { type AuthOptions, type ModelAuth, renewing, type TokenSource } from './token.ts';

const entra = (env: Env): TokenSource | undefined => entraFederation(env) ?? azureCli(env);

const SOURCES: Partial<Record<ModelSpec['provider'], (env: Env) => TokenSource | undefined>> = {
  anthropic: anthropicFederation,
  openai: openAiFederation,
  azure: entra,
  foundry: entra,
  vertex: googleCredentials,
};

/** Short-lived tokens, if the environment is set up for them. No metadata service is ever asked. */
export function keylessAuth(provider: ModelSpec['provider'], options: AuthOptions): ModelAuth | undefined {
  const source = SOURCES[provider]?.(options.env);
  return source && renewing(source, options);
}
