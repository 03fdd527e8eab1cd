import * as z from 'zod';
import { createBudgetTracker } from '../../src/agent/budget.ts';
import { finish } from '../../src/agent/control.ts';
import { createHistory } from '../../src/agent/history.ts';
import { runLoop } from '../../src/agent/loop.ts';
import { createLoopDetector } from '../../src/agent/loop-detector.ts';
import { NO_USAGE } from '../../src/core/usage.ts';
import { createRateLimiter } from '../../src/gate/rate.ts';
import { NOTHING_SPENT } from '../../src/plan/budget.ts';
import { openGate } from '../gate/harness.ts';

export const BRIEF = 'THE TASK AND THE PLAN';
export const OVERFLOW = { kind: 'overflow', error: 'Too many tokens.' };
export const DONE = { calls: [['finish', { summary: 'Done' }]] };

/** A turn that calls `echo` once for each text. */
export const echo = (...texts) => ({ calls: texts.map((text) => ['echo', { text }]) });

/** A tool that declares no effects, so that the gate lets it run. */
export const tool = (name, run, more = {}) => ({
  name,
  description: name,
  modes: ['plan', 'act'],
  input: z.object({ text: z.string().default('') }),
  subject: ({ text }) => text,
  effects: () => [],
  run: async ({ text }) => ({ text: await run(text), outcome: 'ran' }),
  ...more,
});

function replyOf({ text = '', calls = [], tokens = 100, cut }, number) {
  const made = calls.map(([name, input], index) => ({
    id: `${number}.${index}`,
    name,
    arguments: JSON.stringify(input),
  }));
  const usage = { ...NO_USAGE, requests: 1, input_tokens: tokens };
  return { kind: 'reply', message: { role: 'assistant', text, calls: made }, usage, cut };
}

/** The real loop, gate and budget around a model that plays `turns`: `{ text, calls, tokens, cut }` or a whole reply. */
export function scripted(turns, { tools = [], limits = {}, window = 10_000, earlier, signal, veto, gate } = {}) {
  const [requests, events] = [[], []];
  async function complete({ signal: _, ...request }) {
    const turn = turns[requests.push(structuredClone(request)) - 1];
    if (!turn) throw new Error(`The script has no turn ${requests.length}`);
    return turn.kind ? turn : replyOf(turn, requests.length);
  }
  const hide = (text) => text.replaceAll('SECRET', '[REDACTED]');
  const history = createHistory(BRIEF, { append() {}, restart() {} }, undefined, earlier);
  const budget = { iterations: 50, tool_calls_per_iteration: 10, tokens: 1_000_000, minutes: 10, ...limits };
  const agent = {
    model: { window, complete },
    system: 'SYSTEM',
    history,
    budget: createBudgetTracker(budget, NOTHING_SPENT),
    runtime: {
      tools: [tool('echo', (text) => text), ...tools, finish()],
      context: { signal: signal ?? new AbortController().signal },
      rates: createRateLimiter(Date.now),
      read: new Set(),
      created: new Set(),
      hooks: { beforeTool: async () => veto, idle: async () => {} },
      emit: (event) => void events.push(event),
      redactor: { text: hide, value: (value) => JSON.parse(hide(JSON.stringify(value))) },
      detectLoop: createLoopDetector(),
    },
  };
  const run = async () => runLoop({ ...agent, runtime: { ...agent.runtime, gate: (await openGate(gate)).context } });
  return { run, requests, events, history };
}

/** The text of each tool result in a conversation. */
export const answersIn = ({ messages }) => messages.flatMap(({ answers = [] }) => answers.map(({ text }) => text));
