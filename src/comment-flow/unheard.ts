/* For a CI that comments do not start: follows the one that a webhook points to, or all that no job has heard. */
import fs from 'node:fs/promises';
import path from 'node:path';
import { invalid, isOutcome, type Outcome, type Result } from '../core/result.ts';
import { commandOrHint } from '../forge/command.ts';
import type { CommentRef, Forge } from '../forge/forge.ts';
import { skipped, type Trigger } from '../forge/platform.ts';
import { remove, temporaryFolder } from '../os/files.ts';
import { inOtherTree } from './base.ts';
import type { FlowOptions } from './options.ts';
import { asResult, endOf, openForge, runFlow } from './run.ts';

/** Long enough for a schedule that rests at the weekend. */
const WINDOW_MS = 3 * 24 * 3_600_000;

const isFailure = ({ status }: Outcome): boolean => ['failed', 'invalid', 'cancelled'].includes(status);

/** It never throws. Of several results it gives the first failure, or else the last that did something. */
export async function followComments(options: FlowOptions): Promise<Result> {
  const ends = await followAll(options).catch((error) => [endOf(options, error)]);
  const end = ends.find(isFailure) ?? ends.findLast(({ status }) => status !== 'skipped') ?? ends.at(-1);
  return asResult(options, end ?? skipped('No comment is waiting for an answer.'));
}

async function followAll(options: FlowOptions): Promise<Outcome[]> {
  const { platform, signal, cwd } = options;
  const announced = platform.announced?.();
  if (announced && isOutcome(announced)) return [announced];
  const { git, forge } = await openForge(options);
  if (!forge) return [invalid(`Comments are read from the forge's API. ${platform.noAccess}`)];
  if (!forge.unheard) return [invalid('`runner respond` is for GitLab. Here, start the Action on `issue_comment`.')];

  const runs = options.dir ? path.resolve(cwd, options.dir) : path.join(git.root, '.runner');
  const ends: Outcome[] = [];
  for (const ref of announced ? [announced] : await forge.unheard(Date.now() - WINDOW_MS)) {
    signal?.throwIfAborted();
    const run = (trigger: Trigger): Promise<Result> => {
      const own = { ...options, trigger, dir: path.join(runs, `comment-${ref.id}`) };
      return announced ? runFlow(own) : runInCopy(own, git.root, runs);
    };
    ends.push(await follow(forge, ref, run).catch((error) => endOf(options, error)));
  }
  return ends;
}

/** Everything but the comment's place comes from the forge. */
async function follow(
  forge: Forge,
  { thread, id }: CommentRef,
  run: (trigger: Trigger) => Promise<Result>,
): Promise<Outcome> {
  const comment = (await forge.comments(thread)).find((one) => one.id === id);
  const command = comment && commandOrHint(comment.body);
  if (!command) return skipped('The comment holds no `/runner` command.');
  if (comment.author.bot) return skipped('A bot wrote the comment.');
  const edited = await forge.edited(comment);
  const result = await run({ thread, step: 'due', sender: comment.author, comment: { id, command, edited } });
  // A refusal is an answer too. What was skipped may be for another task.
  if (result.status !== 'skipped') await forge.acknowledge(thread, comment).catch(() => undefined);
  return result;
}

/** An act leaves its edits in the checkout, where the next comment's run must not find them. */
async function runInCopy(options: FlowOptions, root: string, runs: string): Promise<Result> {
  const copy = temporaryFolder('checkout', options.env.RUNNER_TEMP);
  try {
    await fs.cp(root, copy, { recursive: true, verbatimSymlinks: true, filter: (file) => file !== runs });
    return await runFlow(inOtherTree(options, root, copy));
  } finally {
    remove(copy);
  }
}
