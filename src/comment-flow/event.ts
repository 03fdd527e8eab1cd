import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { State } from '../approval/state.ts';
import { readDocument } from '../config/document.ts';
import type { Outcome } from '../core/result.ts';
import { addressed } from '../forge/address.ts';
import { absent } from '../forge/error.ts';
import type { Comment, Forge, Issue } from '../forge/forge.ts';
import { markerOf } from '../forge/marker.ts';
import { skipped, type Trigger } from '../forge/platform.ts';
import type { Run } from '../runtime/run.ts';
import { gitStore, stateRef } from '../store/git.ts';
import type { Store, Stored } from '../store/store.ts';
import type { FlowOptions } from './options.ts';

/** An event, with the thread that it names. */
export interface IncomingEvent {
  options: FlowOptions;
  trigger: Trigger;
  forge: Forge;
  issue?: Issue;
}

/** The same once the task is known. */
export interface ThreadEvent extends IncomingEvent {
  store: Store<State>;
  /** The thread is the issue that the task keeps, which may not exist yet. */
  own: boolean;
  /** As they were when the job began. */
  comments: Comment[];
  /** The one that caused the event, unless it has been deleted. */
  comment?: Comment;
  /** The tasks whose files lie beside this one's. Known only for a comment. */
  others?: string[];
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
async function ownIssue({ context, taskState }: Run, named?: Issue): Promise<{ own: boolean; id?: number }> {
  if (named && markerOf(named.body)?.task !== context.config.task.name) return { own: false };
  const id = (await taskState.stored()).thread?.issue;
  return { own: !named || (named.kind === 'issue' && named.id === id), id };
}

/** One job reads the state often, and each read goes to the remote. A stale one does no harm: its swap fails. */
function cached(store: Store<State>): Store<State> {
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

/** Anybody can type a marker, and one for a task that does not exist would leave nobody to answer. */
async function credibleBody(forge: Forge, { author, body }: Comment | Issue, known: string[]): Promise<string> {
  const task = markerOf(body)?.task;
  if (!task || author.bot || known.includes(task)) return body;
  // A workflow in another repository may post with a person's token.
  const role = await forge.role(author.login).catch(() => undefined);
  return role && role !== 'read' && role !== 'triage' ? body : '';
}

/** Finds the thread and its store, unless the event turns out to be for another task. */
export async function readThread(run: Run, incoming: IncomingEvent): Promise<ThreadEvent | Outcome> {
  const { forge, trigger } = incoming;
  const { config } = run.context;
  const task = config.task.name;
  const { own, id } = await ownIssue(run, incoming.issue);
  const issue = incoming.issue ?? (id ? await forge.issue({ kind: 'issue', id }).catch(absent) : undefined);
  const comments = issue ? await forge.comments(issue) : [];
  const comment = comments.find((one) => one.id === trigger.comment?.id);
  const store =
    issue && !own ? gitStore<State>(run.workspace.git, stateRef(task, forge.key(issue))) : run.taskState.store;
  const event = { ...incoming, own, issue, comments, comment, store: cached(store) };
  if (!trigger.comment) return event;

  const others = await siblingTasks(config.taskFile);
  const earlier = [...(issue ? [issue] : []), ...comments.slice(0, comment && comments.indexOf(comment))];
  const bodies = await Promise.all(earlier.map((one) => credibleBody(forge, one, [task, ...others])));
  const command = addressed(trigger.comment.command, { task, others, bodies });
  return command
    ? { ...event, others, trigger: { ...trigger, comment: { ...trigger.comment, command } } }
    : skipped('The comment is for another task.');
}
