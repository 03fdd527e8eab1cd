import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { State } from '../approval/state.ts';
import { readDocument } from '../config/document.ts';
import type { Outcome } from '../core/result.ts';
import { addressed } from '../forge/github/address.ts';
import { absent } from '../forge/github/client.ts';
import type { Comment, Forge, Issue } from '../forge/github/forge.ts';
import { markerOf } from '../forge/github/marker.ts';
import { type GitHubEvent, skipped, type Trigger } from '../forge/github/trigger.ts';
import type { StageOptions } from '../runtime/options.ts';
import type { Run } from '../runtime/run.ts';
import { gitStore, stateRef } from '../store/git.ts';
import type { Store, Stored } from '../store/store.ts';

export const MODES = ['auto', 'plan', 'claim', 'act', 'publish'] as const;

export interface GitHubOptions extends StageOptions {
  /** `auto`, the default, takes whichever steps the event asks for. */
  mode?: (typeof MODES)[number];
  event?: GitHubEvent;
  /** An issue or a pull request to work on, in place of an event. */
  thread?: number;
  /** Writes nothing to GitHub: a `claim` job came before, and a `publish` job follows. */
  readOnly?: boolean;
  /** The plan that the reviewers of the job's Environment approved. */
  approvedPlan?: string;
}

/** One event's business with one thread. */
export interface ThreadEvent {
  options: GitHubOptions;
  trigger: Trigger;
  forge: Forge;
  store: Store<State>;
  /** The thread is the issue that the task keeps, which may not exist yet. */
  own: boolean;
  issue?: Issue;
  /** As they were when the visit began. */
  comments: Comment[];
}

async function siblingTasks(taskFile: string): Promise<string[]> {
  const folder = path.dirname(taskFile);
  const schema = z.looseObject({ name: z.string().optional() });
  const files = fs.readdirSync(folder).filter((name) => /\.(ya?ml|json|toml)$/i.test(name));
  const names = files.map(async (name) => {
    const task = await readDocument(path.join(folder, name), schema).catch(() => undefined);
    return task?.prompt || task?.prompt_file ? [task.name ?? path.parse(name).name] : [];
  });
  return (await Promise.all(names)).flat();
}

/** Anybody can open an issue that looks like the task's own, so the store has the last word. */
async function ownIssue({ context, taskState }: Run, named?: Issue): Promise<{ own: boolean; number?: number }> {
  if (named && markerOf(named.body)?.task !== context.config.task.name) return { own: false };
  const number = (await taskState.stored()).thread?.issue;
  return { own: !named || named.number === number, number };
}

/** One visit reads the state often, and each read goes to the remote. A stale one does no harm: its swap fails. */
function remembering(store: Store<State>): Store<State> {
  let last: Stored<State> | undefined;
  return {
    ...store,
    async read() {
      last ??= await store.read();
      return last;
    },
    swap: (token, value) =>
      store.swap(token, value).finally(() => {
        last = undefined;
      }),
  };
}

/** Finds the thread and its store, unless the event turns out to be for another task. */
export async function visitOf(
  run: Run,
  given: Pick<ThreadEvent, 'options' | 'trigger' | 'forge' | 'issue'>,
): Promise<ThreadEvent | Outcome> {
  const { forge, trigger } = given;
  const { config } = run.context;
  const { git } = run.workspace;
  const task = config.task.name;
  const { own, number } = await ownIssue(run, given.issue);
  const issue = given.issue ?? (number ? await forge.issue(number).catch(absent) : undefined);
  const comments = issue ? await forge.comments(issue.number) : [];
  const store = remembering(own ? run.taskState.store : gitStore(git, stateRef(task, `${issue?.number}`)));
  const visit = { ...given, own, issue, comments, store };
  if (!trigger.comment) return visit;

  const others = await siblingTasks(config.taskFile);
  // Anybody can type a marker, and one for a task that does not exist would leave nobody to answer.
  const credible = ({ author, body }: Pick<Comment, 'author' | 'body'>): string =>
    author.bot || [task, ...others].includes(markerOf(body)?.task ?? '') ? body : '';
  const bodies = [issue ? credible(issue) : '', ...comments.map(credible)];
  const command = addressed(trigger.comment.command, { task, others, bodies });
  return command
    ? { ...visit, trigger: { ...trigger, comment: { ...trigger.comment, command } } }
    : skipped('The comment is for another task.');
}
