import type { Decision } from './call.ts';

const WINDOW_MS = 60_000;

export interface RateLimiter {
  /** Counts the call and returns nothing, or says how long it must wait, in which case nothing is counted. */
  admit(rates: Decision['rates']): { wait_ms: number; source: string; reason: string } | undefined;
}

/** A sliding window of one minute for each limit. Going over a limit starts its cooldown, if it has one. */
export function createRateLimiter(now: () => number): RateLimiter {
  const windows = new Map<string, { calls: number[]; coolsAt: number }>();
  return {
    admit(rates) {
      const time = now();
      const limits = rates.map((rate) => {
        const window = windows.get(rate.key) ?? { calls: [], coolsAt: 0 };
        windows.set(rate.key, window);
        window.calls = window.calls.filter((at) => at > time - WINDOW_MS);
        const full = window.calls.length >= rate.per_minute;
        if (full && window.coolsAt <= time) window.coolsAt = time + (rate.cooldown ?? 0) * 1000;
        const opensAt = full ? (window.calls[0] ?? time) + WINDOW_MS : time;
        return { rate, window, wait_ms: Math.max(opensAt, window.coolsAt) - time };
      });
      const [longest] = limits.sort((a, b) => b.wait_ms - a.wait_ms);
      if (longest && longest.wait_ms > 0) {
        const { rate, wait_ms } = longest;
        const reason = `The policy allows ${rate.per_minute} such calls a minute. The next may run in ${Math.ceil(wait_ms / 1000)} s.`;
        return { wait_ms, source: rate.source, reason };
      }
      for (const { window } of limits) window.calls.push(time);
      return undefined;
    },
  };
}
