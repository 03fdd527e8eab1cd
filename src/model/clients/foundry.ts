import { AnthropicFoundry } from '@anthropic-ai/foundry-sdk/client';
import type { ClientFactory } from './options.ts';

export const createClient: ClientFactory = (options) =>
  new AnthropicFoundry({ ...options, apiKey: 'unused', resource: null });
