import type { BaseAnthropic, ClientOptions } from '@anthropic-ai/sdk/client';
import type { Messages } from '@anthropic-ai/sdk/resources/messages';
import type { ModelEndpoint } from '../endpoint.ts';

export type MessagesClient = BaseAnthropic & { messages: Pick<Messages, 'create'> };

type SharedOptions = Pick<
  ClientOptions,
  'fetch' | 'middleware' | 'maxRetries' | 'logLevel' | 'openTelemetry' | 'streamIdleTimeout'
>;

/** Builds one provider's SDK client. The credentials come from the middleware, not from the SDK. */
export type ClientFactory = (options: SharedOptions & { baseURL: string }, endpoint: ModelEndpoint) => MessagesClient;
