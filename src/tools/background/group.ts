import type { Toolset } from '../tool.ts';
import { readTask } from './read.ts';
import { startTask } from './start.ts';
import { stopTask } from './stop.ts';
import type { Tasks } from './tasks.ts';
import { waitForTask } from './wait.ts';

export function openBackgroundTools(): Toolset {
  const tasks: Tasks = [];
  return {
    tools: [startTask(tasks), readTask(tasks), waitForTask(tasks), stopTask(tasks)],
    close: async () => void (await Promise.all(tasks.map(({ command }) => command.stop()))),
  };
}
