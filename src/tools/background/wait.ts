import * as z from 'zod';
import { atMost } from '../../os/process.ts';
import { defineTool, type Tool } from '../tool.ts';
import { ABOUT_TASK, statusOf, type Tasks, taskOf } from './tasks.ts';

const DEFAULT_SECONDS = 60;
const POLL_MS = 50;
const MAX_OUTPUT_CHARS = 30_000;

export const waitForTask = (tasks: Tasks): Tool =>
  defineTool({
    name: 'wait_background_task',
    description:
      'Wait until a background task ends, or its new output holds the text `until`, or `timeout` seconds ' +
      `pass (default ${DEFAULT_SECONDS}). Gives the new output.`,
    input: ABOUT_TASK.input.extend({ until: z.string().optional(), timeout: z.number().positive().optional() }),
    modes: ['act'],
    subject: ({ id }) => `task ${id}`,
    effects: () => [],
    async run({ id, until, timeout = DEFAULT_SECONDS }, { signal }) {
      const task = taskOf(tasks, id);
      const deadline = Date.now() + timeout * 1000;
      let output = task.command.read();
      let cut = false;
      while (!task.result && !(until && output.includes(until)) && Date.now() < deadline && !signal.aborted) {
        await atMost(POLL_MS, task.command.done);
        cut ||= output.length > MAX_OUTPUT_CHARS;
        output = output.slice(-MAX_OUTPUT_CHARS) + task.command.read();
      }
      return statusOf(task, cut ? `[Earlier output was cut.]\n${output}` : output);
    },
  });
