import { defineTool, type Tool } from '../tool.ts';
import { ABOUT_TASK, statusOf, type Tasks, taskOf } from './tasks.ts';

export const stopTask = (tasks: Tasks): Tool =>
  defineTool({
    ...ABOUT_TASK,
    name: 'stop_background_task',
    description: 'End a background task and all that it started.',
    async run({ id }) {
      const task = taskOf(tasks, id);
      task.result ??= await task.command.stop();
      return { ...statusOf(task, task.command.read()), outcome: 'stopped', error: false };
    },
  });
