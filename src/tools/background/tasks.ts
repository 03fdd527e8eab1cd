import * as z from 'zod';
import type { BackgroundCommand, CommandResult } from '../../sandbox/shell.ts';
import { commandResult } from '../command-result.ts';
import type { ToolResult } from '../tool.ts';

export interface BackgroundTask {
  command: BackgroundCommand;
  started: number;
  result?: CommandResult;
}

/** A task's id is its place in the list, from 1. */
export type Tasks = BackgroundTask[];

/** What the tools about a started task share. The gate judged its command at the start, so they have no effects. */
export const ABOUT_TASK = {
  input: z.object({ id: z.int() }),
  modes: ['act'],
  subject: ({ id }: { id: number }) => `task ${id}`,
  effects: () => [],
} as const;

export function taskOf(tasks: Tasks, id: number): BackgroundTask {
  const task = tasks[id - 1];
  if (!task) throw new Error(`There is no background task ${id}. Use an id that start_background_task gave you.`);
  return task;
}

/** The age keeps patient waiting from looking like a loop, which is the same call with the same result. */
export function statusOf({ result, started }: BackgroundTask, output: string): ToolResult {
  if (result) return commandResult({ ...result, output }, 'act');
  const seconds = Math.round((Date.now() - started) / 1000);
  return {
    text: `${output.trimEnd() || '[No new output.]'}\n[Still running, after ${seconds} s.]`,
    outcome: 'running',
  };
}
