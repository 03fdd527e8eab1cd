import { plain, withoutEscapes } from '../core/plain.ts';
import { clip } from '../core/wording.ts';

const LINE_CHARS = 300;
const LAST_LINES = 30;
const AROUND = { before: 2, after: 8 };

const TIMESTAMP = /^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm;
const SIGN_OF_FAILURE =
  /(?<!\b(?:0|no) )\b(?:\w*errors?|fail(?:ed|ures?)?|panic(?:ked)?|fatal|traceback|not ok)\b|[✕✖✗●]/i;

/** GitHub marks where each step begins and where one failed. What follows that is clean-up. */
function failedStep(lines: string[]): string[] {
  const error = lines.findLastIndex((line) => line.startsWith('##[error]'));
  if (error < 0) return lines;
  const start = lines.slice(0, error).findLastIndex((line) => line.startsWith('##[group]Run '));
  return lines.slice(Math.max(start, 0), error + 1);
}

/** The end of the step that failed, and then as many lines around its first failures as fit. */
export function excerptOf(log: string, room: number): string {
  const all = withoutEscapes(log).replace(TIMESTAMP, '').trimEnd().split(/\r?\n/);
  const lines = failedStep(all).map((line) => clip(line.replace(/^##\[\w+\]/, ''), LINE_CHARS));
  const numbers = [...lines.keys()];
  const failures = numbers
    .filter((at) => SIGN_OF_FAILURE.test(lines[at] ?? ''))
    .flatMap((at) => numbers.slice(Math.max(at - AROUND.before, 0), at + AROUND.after + 1));
  const backwards = numbers.toReversed();

  const kept = new Set<number>();
  let used = 0;
  const keep = (wanted: number[], limit: number): void => {
    for (const at of wanted) {
      const size = kept.has(at) ? 0 : (lines[at]?.length ?? 0) + 1;
      if (used + size > limit) return;
      kept.add(at);
      used += size;
    }
  };
  keep(backwards.slice(0, LAST_LINES), room / 2);
  keep(failures, room);
  keep(backwards, room);
  const shown = numbers.filter((at) => kept.has(at));
  return plain(shown.map((at) => `${at > 0 && !kept.has(at - 1) ? '[…]\n' : ''}${lines[at]}`).join('\n'));
}
