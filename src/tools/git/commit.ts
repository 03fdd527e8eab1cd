import path from 'node:path';
import * as z from 'zod';
import { defineTool, type Tool, type ToolSetup } from '../tool.ts';
import { changesIn, privateAmong } from './changes.ts';
import { commandLine } from './command.ts';
import { openWriter } from './writer.ts';

const NAME = 'git_commit_safe';
const NAMES_SHOWN = 20;
const PATHS_ON_STDIN = ['--pathspec-from-file=-', '--pathspec-file-nul'];

export const gitCommitSafe = (setup: ToolSetup): Tool =>
  defineTool({
    name: NAME,
    description: 'Stage and commit the changed files that you may write, or only those under paths. Never secrets.',
    input: z.object({ message: z.string().trim().min(1), paths: z.array(z.string().min(1)).optional() }),
    modes: ['act'],
    subject: ({ message }) => commandLine(['commit', '-m', message]),
    effects: ({ message }) => [{ kind: 'git', args: ['commit', '-m', message] }],
    async run({ message, paths }, context) {
      const git = await openWriter(setup, context);
      const changes = await changesIn(git, paths);
      const mayWrite = (name: string): boolean =>
        context.decide({ tool_id: NAME, effects: [{ kind: 'write', path: path.join(context.workspace, name) }] })
          .decision === 'allow';
      const secret = await privateAmong(
        changes.map(({ name }) => name),
        git,
        context,
      );
      const chosen = changes.filter(({ name }) => mayWrite(name) && !secret.includes(name));
      const left = changes.filter((change) => !chosen.includes(change)).map(({ name }) => name);
      const note =
        left.length > 0
          ? `[Left out, as secret or not yours to write: ${left.slice(0, NAMES_SHOWN).join(', ')}]\n`
          : '';
      if (chosen.length === 0) throw new Error(`${note}There is nothing to commit.`);

      // A commit of named paths takes tracked files as they are, and leaves out whatever else is staged.
      const specs = (some: typeof chosen): string => some.map(({ name }) => `:(literal)${name}`).join('\0');
      const untracked = chosen.filter(({ state }) => state === '??');
      const added = untracked.length > 0 ? await git.run(['add', ...PATHS_ON_STDIN], specs(untracked)) : undefined;
      if (added?.error) return added;
      const result = await git.run(['commit', '-m', setup.redactor.text(message), ...PATHS_ON_STDIN], specs(chosen));
      return { ...result, text: note + result.text };
    },
  });
