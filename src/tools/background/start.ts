import * as z from 'zod';
import { expandHome } from '../files/judged.ts';
import { defineTool, hostsFor, type Tool } from '../tool.ts';
import type { BackgroundTask, Tasks } from './tasks.ts';

const MAX_RUNNING = 8;

export const startTask = (tasks: Tasks): Tool =>
  defineTool({
    name: 'start_background_task',
    description:
      'Start a long-running command, such as a server, without & or nohup. Later commands can reach it on ' +
      'localhost. It ends with the run.',
    input: z.object({ command: z.string().min(1), working_dir: z.string().optional() }),
    modes: ['act'],
    subject: ({ command }) => command,
    effects: ({ command, working_dir }) => [
      { kind: 'run', script: command, background: true, ...(working_dir && { cwd: working_dir }) },
    ],
    async run({ command: script, working_dir }, context, decision) {
      if (tasks.filter(({ result }) => !result).length >= MAX_RUNNING) {
        throw new Error(`${MAX_RUNNING} background tasks are running, which is the limit. Stop one first.`);
      }
      const { shell, signal } = context;
      const hosts = hostsFor(decision, context);
      const command = await shell.start(script, { cwd: expandHome(working_dir || '.', context), hosts, signal });
      const task: BackgroundTask = { command, started: Date.now() };
      void command.done.then((result) => (task.result = result));
      const id = tasks.push(task);
      return { text: `Started background task ${id}.`, outcome: `task ${id}` };
    },
  });
