import type { ModelError, ModelErrorKind } from './error.ts';

export interface RetryPolicy {
  /** The first wait between attempts. Each later one doubles. */
  backoff_ms: number;
  /** How long a server may send nothing. A model that reasons can be silent for minutes. */
  stall_ms: number;
}

export const DEFAULT_RETRY: RetryPolicy = { backoff_ms: 500, stall_ms: 300_000 };

const MAX_DOUBLINGS = 6;

/** An outage gets half a minute. A busy server gets three, since rate limits are counted by the minute. */
const ATTEMPTS: Partial<Record<ModelErrorKind, number>> = { server: 7, network: 7, busy: 12 };

/** How long to wait after `attempt` attempts have failed, or undefined when another would not help. */
export function nextWait(error: ModelError, attempt: number, { backoff_ms }: RetryPolicy): number | undefined {
  if (attempt >= (ATTEMPTS[error.kind] ?? 1)) return undefined;
  const ceiling = backoff_ms * 2 ** Math.min(attempt - 1, MAX_DOUBLINGS);
  // The jitter keeps a fleet of runs that failed together from retrying together.
  return error.wait_ms ?? Math.round(ceiling * (0.5 + Math.random() / 2));
}
