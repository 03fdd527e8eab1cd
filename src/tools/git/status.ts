import * as z from 'zod';
import { defineTool } from '../tool.ts';
import { asCommand } from './command.ts';

const ARGS = ['status', '--short', '--branch'];

export const gitStatusSafe = defineTool({
  name: 'git_status_safe',
  description: 'The current branch, and the files that are changed, staged or new.',
  input: z.object({}),
  modes: ['plan', 'act'],
  subject: () => 'git status',
  effects: () => [{ kind: 'git', args: ARGS }],
  run: (_input, context) => asCommand(ARGS, context.shell.run, context),
});
