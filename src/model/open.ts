import type { ModelSpec } from '../config/task.ts';
import type { Mode } from '../gate/call.ts';
import { loadClient } from './clients/messages.ts';
import { type EndpointOptions, resolveEndpoint } from './endpoint.ts';
import type { Model } from './model.ts';
import { PRESETS } from './presets.ts';
import { ADAPTERS, openRemote } from './remote.ts';
import { replyLimit } from './reply-limit.ts';
import { DEFAULT_RETRY, type RetryPolicy } from './retry.ts';

interface ModelOptions extends EndpointOptions {
  mode: Mode;
  retry?: RetryPolicy;
  /** The stage's `limits.tokens`. */
  tokens?: number;
}

/** Sends nothing. A missing key, URL or script is a `StageError` with the status `invalid`. */
export async function openModel(spec: ModelSpec, options: ModelOptions): Promise<Model> {
  const { mode, emit, retry = DEFAULT_RETRY } = options;
  if (spec.provider === 'replay') {
    const { openReplay } = await import('./replay.ts');
    return openReplay(spec.name, mode, emit);
  }
  return openRemote(
    await resolveEndpoint(spec, PRESETS[spec.provider], options),
    emit,
    retry,
    replyLimit(spec, options.tokens),
  );
}

/** Loads the model's SDK ahead of `openModel`, for a caller that has a process to wait for. */
export async function preloadModel({ provider }: ModelSpec): Promise<void> {
  if (provider === 'replay') return;
  const { wire } = PRESETS[provider];
  await Promise.all([ADAPTERS[wire](), wire === 'anthropic' && loadClient(provider)]);
}
