import type { ModelEndpoint } from './endpoint.ts';
import type { ModelError, ModelErrorKind } from './error.ts';
import { keyVariable } from './presets.ts';

const NEXT_STEP: Record<Exclude<ModelErrorKind, 'key'>, string> = {
  busy: 'The provider is limiting requests or is overloaded. Run it again later, or raise your rate limit.',
  server: 'Check the state of the provider, then run it again.',
  network: 'Check model.base_url, that the server is up, and HTTPS_PROXY and NO_PROXY.',
  certificate: 'If a private CA signed the certificate, set NODE_EXTRA_CA_CERTS to its PEM file.',
  quota: 'The account is out of credit or over its spending limit. Raise that, or use another key.',
  overflow: 'Set model.context_window to what the model can hold, or choose one that holds more.',
  no_tools: 'The runner needs a model that can call tools. Choose one that can, or turn tool calls on in the server.',
  stale_reasoning: 'Start the stage afresh with `runner retry`.',
  not_found: "Check the model's name and model.base_url, which for most servers ends in /v1.",
  request: "Check the model's name and settings in the task.",
};

/** The cause and the next step. `retries` describes the retries, if there were any. */
export function explain(error: ModelError, endpoint: ModelEndpoint, retries = ''): string {
  const next = error.kind === 'key' ? aboutKey(endpoint) : NEXT_STEP[error.kind];
  return `${endpoint.name} at ${endpoint.url.host} failed${retries}: ${error.message.replace(/\.$/, '')}. ${next}`;
}

function aboutKey({ spec }: ModelEndpoint): string {
  const variable = keyVariable(spec);
  return variable
    ? `Check that ${variable} holds a key that may use this model.`
    : 'No key was sent: name the variable that holds the key for this URL with model.api_key_env.';
}
