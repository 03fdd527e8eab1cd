import fs from 'node:fs';
import path from 'node:path';
import { findRoot } from '../../git/git.ts';
import { createDisk } from '../../os/disk.ts';
import { analyse } from '../../shell/analyse.ts';
import { GAP } from '../../shell/arg.ts';
import type { Part } from '../../shell/part.ts';
import { splitGit } from '../../shell/programs/git.ts';
import { expandHome } from '../files/judged.ts';
import type { ToolContext, ToolSetup } from '../tool.ts';
import { refusalOf } from './arguments.ts';
import { checkOutgoing, type GitStep } from './outgoing.ts';
import { openWriter } from './writer.ts';

/** After these, what a push would send can still be told from the repository as it is now. */
const ADDS_NO_COMMIT = /^(config user\.|(switch -c|checkout -b|tag|branch) \S+$)/;

/** `cwd` is empty, and a word holds `GAP`, where only the running shell will know it. */
function stepOf({ kind, words: [program, ...words], cwd }: Part): Required<GitStep> | undefined {
  if (kind !== 'command' || path.basename(program?.text ?? '') !== 'git') return undefined;
  const own = splitGit(words);
  const known = cwd && !own.has('--git-dir --work-tree') && !own.values('-C').some(({ unknown }) => unknown);
  return {
    args: own.operands.map(({ text, unknown }) => (unknown && !text.includes(GAP) ? GAP : text)).map(withoutMessage),
    cwd: known ? path.resolve(cwd, ...own.values('-C').map(({ text }) => text)) : '',
  };
}

/** The runner tries a commit outside the sandbox, so its message is replaced: it may name a file, or be unknown. */
function withoutMessage(arg: string, at: number, args: string[]): string {
  if (/^(-[a-z]*m|--message|-F|--file)$/.test(args[at - 1] ?? '')) return 'message';
  return /^(-F|--file)$/.test(arg) ? '-m' : arg;
}

/** Holds the commits and pushes in a shell command to the plan, as the git tools hold theirs. */
export async function checkGitIn(
  { script, cwd = '.' }: { script: string; cwd?: string },
  setup: ToolSetup,
  context: ToolContext,
): Promise<void> {
  const { workspace, home, locate } = context;
  const folders = createDisk({ workspace, home, policy: setup.policy }, locate);
  const { parts } = analyse(script, { cwd: path.resolve(workspace, expandHome(cwd, context)), home, folders });
  const steps = parts.filter((part) => part.changes).map(stepOf);

  const isCheckable = (step?: Required<GitStep>): step is Required<GitStep> =>
    step !== undefined &&
    fs.existsSync(step.cwd) &&
    findRoot(step.cwd) === workspace &&
    !step.args.join().includes(GAP) &&
    (step.args[0] === 'push' || (/^(add|commit)$/.test(step.args[0] ?? '') && !refusalOf(step.args, [])));

  const upToPush = steps.slice(0, steps.findLastIndex((step) => step?.args[0] === 'push') + 1);
  if (!upToPush.every((step) => ADDS_NO_COMMIT.test(step?.args.join(' ') ?? '') || isCheckable(step))) {
    const next = 'Run `git push` in the workspace, in a call of its own, with its remote and branch written out.';
    throw new Error(`Nothing was run: what this would push cannot be checked against the plan beforehand. ${next}`);
  }
  const checkable = steps.filter(isCheckable);
  if (checkable.some(({ args }) => args[0] !== 'add')) {
    await checkOutgoing(await openWriter(setup, context), checkable, context);
  }
}
