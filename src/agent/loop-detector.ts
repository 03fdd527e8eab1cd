import { sha256 } from '../core/digest.ts';
import { type Denial, failed, type Outcome } from '../core/result.ts';
import type { ToolCall } from '../model/model.ts';

const MAX_DECLINED = 5;
const WARN_AT = 3;
const STUCK_AT = 5;
/** Wide enough to catch a cycle of several calls. */
const WINDOW = 25;

/** Looks at each call and its result. Asks for a warning, or gives the outcome of a run that makes no progress. */
export type LoopDetector = (
  call: ToolCall,
  result: { text: string; denial?: Denial; changed?: boolean },
) => 'warn' | Outcome | undefined;

export function createLoopDetector(): LoopDetector {
  let declined = 0;
  let recent: string[] = [];
  const changes = new Set<string>();

  return (call, { text, denial, changed }) => {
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
    return times === WARN_AT ? 'warn' : undefined;
  };
}
