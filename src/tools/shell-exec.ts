import * as z from 'zod';
import { commandResult } from './command-result.ts';
import { expandHome } from './files/judged.ts';
import { defineTool, hostsFor } from './tool.ts';

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 3600;

export const shellExec = defineTool({
  name: 'shell_exec',
  description:
    'Run a command in a fresh bash in the workspace, with stdin closed. Nothing carries over, and what it ' +
    `starts ends with it. timeout is in seconds (default ${DEFAULT_SECONDS}). Long output is cut in the middle.`,
  input: z.object({
    command: z.string().min(1),
    working_dir: z.string().optional(),
    timeout: z.number().positive().optional(),
  }),
  modes: ['plan', 'act'],
  subject: ({ command }) => command,
  effects: ({ command, working_dir }) => [{ kind: 'run', script: command, ...(working_dir && { cwd: working_dir }) }],
  async run({ command, working_dir, timeout = DEFAULT_SECONDS }, context, decision) {
    const options = {
      cwd: expandHome(working_dir || '.', context),
      timeout: Math.min(timeout, MAX_SECONDS),
      signal: context.signal,
    };
    // A read needs no network, so no proxy is started for it.
    const network = decision.class === 'read' ? {} : { hosts: hostsFor(decision, context) };
    const result = await (decision.probe
      ? context.probe(command, options)
      : context.shell.run(command, { ...options, ...network }));
    return commandResult(result, context.mode);
  },
});
