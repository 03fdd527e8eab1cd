import type { ModelSpec } from '../config/task.ts';
import type { Emit } from '../events/event.ts';
import type { Mode } from '../gate/call.ts';
import type { Env } from '../os/env.ts';
import { resolveEndpoint } from './endpoint.ts';
import type { Model } from './model.ts';
import { PRESETS } from './presets.ts';
import { ADAPTERS, openRemote } from './remote.ts';
import { DEFAULT_RETRY, type RetryPolicy } from './retry.ts';

interface ModelOptions {
  mode: Mode;
  env: Env;
  emit: Emit;
  retry?: RetryPolicy;
}

/** Sends nothing. A missing key, URL or script is a `StageError` with the status `invalid`. */
export async function openModel(spec: ModelSpec, { mode, env, emit, retry }: ModelOptions): Promise<Model> {
  if (spec.provider === 'replay') {
    const { openReplay } = await import('./replay.ts');
    return openReplay(spec.name, mode, emit);
  }
  return openRemote(resolveEndpoint(spec, PRESETS[spec.provider], env, emit), emit, retry ?? DEFAULT_RETRY);
}

/** Loads the model's SDK ahead of `openModel`, for a caller that has a process to wait for. */
export async function preloadModel({ provider }: ModelSpec): Promise<void> {
  if (provider !== 'replay') await ADAPTERS[PRESETS[provider].wire]();
}
