import { sha256 } from '../core/digest.ts';
import { failed, type Outcome } from '../core/result.ts';
import type { AnsweredCall } from './turn.ts';

const MAX_DECLINED = 5;
const NUDGE_AT = 3;
const STUCK_AT = 5;
/** Wide enough to catch a cycle of several calls. */
const WINDOW = 25;

/** Looks at each answered call. Asks for a nudge, or gives the outcome of a run that is going nowhere. */
export type LoopDetector = (exchange: AnsweredCall) => 'nudge' | Outcome | undefined;

export function createLoopDetector(): LoopDetector {
  let declined = 0;
  let recent: string[] = [];
  const changes = new Set<string>();

  return ({ call, text, denial, changed, wait_ms }) => {
    // A rate limit passes by itself, so it says nothing about where the run is going.
    if (wait_ms !== undefined) return undefined;
    declined = denial ? declined + 1 : 0;
    if (denial && declined >= MAX_DECLINED) {
      const last = `${denial.tool_id} ${denial.subject}: ${denial.reason}`;
      return failed('blocked', `${MAX_DECLINED} calls in a row were declined. The last was ${last}`);
    }
    const mark = sha256(`${call.name}\0${call.arguments}\0${text}`);
    // After a change that is new, running the same test again is progress.
    recent = changed && !changes.has(mark) ? [mark] : [...recent, mark].slice(-WINDOW);
    if (changed) changes.add(mark);
    const times = recent.filter((one) => one === mark).length;
    if (times >= STUCK_AT) return failed('stuck', `The model called ${call.name} ${times} times with the same result.`);
    return times === NUDGE_AT ? 'nudge' : undefined;
  };
}
