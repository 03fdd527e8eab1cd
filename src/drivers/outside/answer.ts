import type { StopReason } from '../../agent/stop-reason.ts';
import { parseOrNothing } from '../../config/json.ts';
import type { OutputSchema } from '../../config/task.ts';
import { failed, type Outcome } from '../../core/result.ts';
import { clip } from '../../core/wording.ts';

/** As for the tools `finish` and `ask_question`. */
export const MAX_SUMMARY = 20_000;
const MAX_QUESTION = 2000;
const NO_SUMMARY = 'The agent gave no summary.';

/** On any line, since models explain first and programs print a banner. To miss it would make a failure green. */
const GAVE_UP = /(?:^[\W_]{0,8}|\n[#*_ ]{0,8})GAVE UP[*_]*:[*_\s]*(.*)/s;
const QUESTION = /^[\W_]{0,8}QUESTION[*_]*:[*_\s]*(.*)/s;
/** A fence inside a JSON string is never at the end of a line. */
const JSON_BLOCK = /```json\s(.*?)(?:```+[ \t\r]*(?:\n|$)|$)/gis;

/** What an agent's last message means. `problems` is why its answer does not fit the task's `output`. */
export async function readAnswer(
  answer: string,
  schema: OutputSchema | undefined,
): Promise<StopReason | Outcome | { problems: string[] }> {
  const excuse = GAVE_UP.exec(answer)?.[1];
  if (excuse !== undefined)
    return failed('incomplete', `The agent gave up: ${clip(excuse, MAX_SUMMARY) || 'it did not say why.'}`);
  const question = QUESTION.exec(answer)?.[1];
  if (question === '') return failed('incomplete', 'The agent needs an answer, but did not say to what.');
  if (question) return { kind: 'asked', question: clip(question, MAX_QUESTION) };
  if (!schema) return { kind: 'finished', summary: clip(answer, MAX_SUMMARY) || NO_SUMMARY };

  const { outputProblems } = await import('../../config/output.ts');
  const bare = parseOrNothing(answer);
  const output = bare === undefined ? parseOrNothing([...answer.matchAll(JSON_BLOCK)].at(-1)?.[1] ?? '') : bare;
  if (output === undefined)
    return { problems: ['The last message must end with a ```json block that holds valid JSON.'] };
  const problems = outputProblems(schema, output);
  if (problems.length > 0) return { problems };
  // The first line becomes a commit's subject, which must not be a bracket or a fence.
  const summary = bare !== undefined || answer.startsWith('```') ? `${NO_SUMMARY}\n${answer}` : answer;
  return { kind: 'finished', summary: clip(summary, MAX_SUMMARY), output };
}
