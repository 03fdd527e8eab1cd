import type { ModelEndpoint } from './endpoint.ts';
import type { ModelError, ModelErrorKind } from './error.ts';

const NEXT_STEP: Record<Exclude<ModelErrorKind, 'key'>, string> = {
  busy: 'The provider is limiting requests or is overloaded. Run it again later, or raise your rate limit.',
  server: 'Check the state of the provider, then run it again.',
  network: 'Check model.base_url, that the server is up, and HTTPS_PROXY and NO_PROXY.',
  certificate: 'If a private CA signed the certificate, set NODE_EXTRA_CA_CERTS to its PEM file.',
  quota: 'The account is out of credit or over its spending limit. Raise that, or use another key.',
  overflow: 'Set model.context_window to what the model can hold, or choose one that holds more.',
  no_tools: 'The runner needs a model that can call tools. Choose one that can, or turn tool calls on in the server.',
  stale_reasoning: 'Start the stage afresh with `runner retry`.',
  refusal: 'The provider would decline it again. Reword the task, or choose another model.',
  too_long: 'The server or the model does not stop. Set model.max_output_tokens, or check the server.',
  not_found: "Check the model's name and model.base_url, which for most servers ends in /v1.",
  request: "Check the model's name and settings in the task.",
};

/** The cause and the next step. `retries` describes the retries, if there were any. */
export function explain(error: ModelError, endpoint: ModelEndpoint, retries = ''): string {
  const next = nextStep(error, endpoint);
  return `${endpoint.name} at ${endpoint.url.host} failed${retries}: ${error.message.replace(/\.$/, '')}. ${next}`;
}

function nextStep({ kind, message }: ModelError, { auth, preset }: ModelEndpoint): string {
  if (kind === 'key') return auth.advice;
  if (kind === 'request' && preset.wire === 'anthropic' && /workspace/i.test(message)) {
    // A federated token cannot take the header.
    if (auth.discard) return auth.advice;
    return 'A key that spans workspaces must name one: add `headers: { anthropic-workspace-id: ID }` to the model.';
  }
  if (kind === 'not_found' && preset.cloud)
    return "Check the model's name, and that it is offered in this region or resource.";
  return NEXT_STEP[kind];
}
