import { BaseAnthropic } from '@anthropic-ai/sdk/client';
import { Messages } from '@anthropic-ai/sdk/resources/messages';
import type { ClientFactory } from './options.ts';

/** The SDK's client with only the Messages API. The full one is three times the code, and every run would load it. */
class MessagesOnly extends BaseAnthropic {
  messages: Messages = new Messages(this);
}

export const createClient: ClientFactory = (options) => new MessagesOnly({ ...options, apiKey: 'unused' });
