import type { ToolCall } from '../model/model.ts';
import { type CallResult, prepareCall, type ToolRuntime } from './call.ts';
import { SAY } from './prompts.ts';

export interface AnsweredCall extends CallResult {
  call: ToolCall;
}

const skipped = (text: string): CallResult => ({ text, error: true });

/** Answers the calls of one reply. Reads that stand together run together; anything else waits its turn. */
export async function answerCalls(
  runtime: ToolRuntime,
  calls: ToolCall[],
  most: number,
  cut?: string,
): Promise<AnsweredCall[]> {
  if (cut) return calls.map((call) => ({ call, ...withLoopCheck(runtime, call, skipped(SAY.cut(cut))) }));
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
    if (answers.at(-1)?.stop) break;
    // The model has not seen the failure yet, so its summary would describe a change that the diff lacks.
    if (call.name === 'submit_plan' && answers.some(({ failedEdit }) => failedEdit)) {
      await settleReads();
      answers.push(skipped(SAY.afterFailedEdit));
      continue;
    }
    const { parallel, run } = prepareCall(runtime, call);
    if (parallel) {
      reads.push(run);
    } else {
      // Those reads may include the guard of this command, so it is judged again after them.
      const waited = reads.length > 0;
      await settleReads();
      answers.push(await (waited ? prepareCall(runtime, call).run : run)());
    }
  }
  await settleReads();
  return calls.map((call, index) => {
    const answer = answers[index] ?? skipped(index < most ? SAY.ended : SAY.tooMany(most));
    return { call, ...withLoopCheck(runtime, call, answer) };
  });
}

export function withLoopCheck({ detectLoop }: ToolRuntime, call: ToolCall, result: CallResult): CallResult {
  // A rate limit passes by itself, so it says nothing about progress.
  const found = result.stop || result.wait_ms !== undefined ? undefined : detectLoop?.(call, result);
  if (found === 'warn') return { ...result, text: `${result.text}\n\n${SAY.loop}` };
  return found ? { ...result, stop: found } : result;
}
