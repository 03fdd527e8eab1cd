import * as z from 'zod';
import { defineTool, type Tool, type ToolContext, type ToolSetup } from '../tool.ts';
import { refusalOf } from './arguments.ts';
import { changesIn, privateAmong } from './changes.ts';
import { asCommand, commandLine } from './command.ts';
import { checkOutgoing, filesStaged } from './outgoing.ts';
import { openWriter, type Writer } from './writer.ts';

const words = z
  .array(z.string())
  .min(1)
  .refine(([first]) => !first?.includes(' '), 'must be a list of separate words, such as ["log", "-3"]')
  .transform((args) => (args[0] === 'git' ? args.slice(1) : args));

export const gitSafe = (setup: ToolSetup): Tool =>
  defineTool({
    name: 'git_safe',
    description:
      'Run git with args, such as ["log", "-3"], with hooks off. Use it, not the shell, for git commands that write; ' +
      'a plan lists those among its commands.',
    input: z.object({ args: words }),
    modes: ['plan', 'act'],
    subject: ({ args }) => commandLine(args),
    effects: ({ args }) => [{ kind: 'git', args }],
    async run({ args }, context, decision) {
      if (decision.probe) return asCommand(args, context.probe, context);
      if (decision.class === 'read') return asCommand(args, context.shell.run, context);
      const git = await openWriter(setup, context);
      const refusal = refusalOf(args, git.remotes);
      if (refusal) throw new Error(refusal);
      await keepSecretsOut(args, git, context);
      await checkOutgoing(git, [{ args }], context);

      const pushed =
        args[0] === 'commit' && args.includes('--amend') && (await git.ask(['branch', '-r', '--contains', 'HEAD']));
      const result = await git.run(args);
      if (!pushed || result.error) return result;
      return {
        ...result,
        text: `[The amended commit was already pushed, so this branch has left its remote.]\n${result.text}`,
      };
    },
  });

/** Once a secret is in a commit or under a new name, a command that only reads could show it. */
async function keepSecretsOut([command, ...rest]: string[], git: Writer, context: ToolContext): Promise<void> {
  const [found] = await privateAmong(await filesTaken(command, rest, git), git, context);
  if (found)
    throw new Error(
      `git ${command} could take in ${found}, which is secret. Name other paths, or use git_commit_safe.`,
    );
}

async function filesTaken(command: string | undefined, rest: string[], git: Writer): Promise<string[]> {
  if (command === 'add' || command === 'mv') return filesStaged(git, { args: [command, ...rest] });
  if (command !== 'commit' && command !== 'stash') return [];
  const untrackedToo = command === 'stash' && rest.some((arg) => /^(-[a-z]*[ua]|--(a|inc))/.test(arg));
  return (await changesIn(git)).filter(({ state }) => untrackedToo || state !== '??').map(({ name }) => name);
}
