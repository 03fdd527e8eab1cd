import type { ToolCall } from '../model/model.ts';
import { type CallResult, prepareCall, type ToolRuntime } from './call.ts';
import { SAY } from './prompts.ts';

export interface AnsweredCall extends CallResult {
  call: ToolCall;
}

const skipped = (text: string): CallResult => ({ text, error: true });

/** Answers the calls of one reply. Reads that stand together run together; anything else waits its turn. */
export async function answerCalls(
  desk: ToolRuntime,
  calls: ToolCall[],
  most: number,
  cut?: string,
): Promise<AnsweredCall[]> {
  if (cut) return calls.map((call) => ({ call, ...skipped(SAY.cut(cut)) }));
  const answers: CallResult[] = [];
  let reads: (() => Promise<CallResult>)[] = [];

  async function settleReads(): Promise<void> {
    // Every read must end before a failure is thrown, or one could report after the trail is sealed.
    const running = reads.map((run) => run());
    reads = [];
    await Promise.allSettled(running);
    answers.push(...(await Promise.all(running)));
  }

  for (const call of calls.slice(0, most)) {
    if (answers.at(-1)?.ending) break;
    const { parallel, run } = prepareCall(desk, call);
    if (parallel) {
      reads.push(run);
    } else {
      await settleReads();
      answers.push(await run());
    }
  }
  await settleReads();
  return calls.map((call, index) => ({
    call,
    ...(answers[index] ?? skipped(index < most ? SAY.ended : SAY.tooMany(most))),
  }));
}
