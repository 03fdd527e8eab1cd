import { defineTool, type Tool } from '../tool.ts';
import { ABOUT_TASK, statusOf, type Tasks, taskOf } from './tasks.ts';

export const readTask = (tasks: Tasks): Tool =>
  defineTool({
    ...ABOUT_TASK,
    name: 'read_background_task',
    description: 'What a background task has printed since you last looked, and whether it still runs.',
    async run({ id }) {
      const task = taskOf(tasks, id);
      return statusOf(task, task.command.read());
    },
  });
