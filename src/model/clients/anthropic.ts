import { Anthropic } from '@anthropic-ai/sdk/client';
import type { ClientFactory } from './options.ts';

export const createClient: ClientFactory = (options) => new Anthropic({ ...options, apiKey: 'unused' });
