import type { StopReason } from '../../agent/stop-reason.ts';
import { parseOrNothing } from '../../config/json.ts';
import type { OutputSchema } from '../../config/task.ts';
import { failed, type Outcome } from '../../core/result.ts';
import { clip } from '../../core/wording.ts';

/** As for the tools `finish` and `ask_question`. */
export const MAX_SUMMARY = 20_000;
const MAX_QUESTION = 2000;

/** What an agent's last message means. `problems` is why its answer does not fit the task's `output`. */
export async function readAnswer(
  answer: string,
  schema: OutputSchema | undefined,
): Promise<StopReason | Outcome | { problems: string[] }> {
  const [, word, rest = ''] = /^\W{0,4}(GAVE UP|QUESTION):[*_\s]*(.+)/s.exec(answer) ?? [];
  if (word === 'GAVE UP') return failed('incomplete', `The agent gave up: ${clip(rest, MAX_SUMMARY)}`);
  if (word === 'QUESTION') return { kind: 'asked', question: clip(rest, MAX_QUESTION) };
  const summary = clip(answer, MAX_SUMMARY) || 'The agent gave no summary.';
  if (!schema) return { kind: 'finished', summary };

  const { outputProblems } = await import('../../config/output.ts');
  const block = answer.split('```json').at(-1) ?? '';
  const output = parseOrNothing(answer) ?? parseOrNothing(block.replace(/```\s*$/, ''));
  const problems = outputProblems(schema, output);
  return problems.length > 0 ? { problems } : { kind: 'finished', summary, output };
}
