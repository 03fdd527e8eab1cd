import { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk/client';
import type { ClientFactory } from './options.ts';

/** With neither keys nor `skipAuth`, the SDK would search the machine and its metadata service for credentials. */
export const createClient: ClientFactory = (options, { cloud, auth }) => {
  const settings = { ...options, apiKey: null, awsRegion: cloud?.region };
  return auth.aws
    ? new AnthropicBedrock({ ...settings, ...auth.aws })
    : new AnthropicBedrock({ ...settings, skipAuth: true });
};
