/* The runner's reaction on a note is the record that a job has heard it. */
import * as z from 'zod';
import { commandOrHint } from '../command.ts';
import { absent } from '../error.ts';
import type { CommentRef, Forge, ThreadId } from '../forge.ts';
import { type GitLabApi, read, WHOLE_PAGES } from './client.ts';
import { isComment } from './notes.ts';
import type { GitLabPeople } from './people.ts';
import { awardSchema, eventSchema } from './records.ts';

const HEARD = 'eyes';
const DAY_MS = 86_400_000;
const KINDS: Record<string, ThreadId['kind']> = { Issue: 'issue', MergeRequest: 'pull' };

type ReactionApi = Required<Pick<Forge, 'acknowledge' | 'unheard'>>;

export function gitlabReactions({ rest, project }: GitLabApi, people: GitLabPeople): ReactionApi {
  const awards = { issue: rest.IssueNoteAwardEmojis, pull: rest.MergeRequestNoteAwardEmojis };

  /** A note that is gone needs no answer either. */
  async function isHeard({ thread, id }: CommentRef): Promise<boolean> {
    const listed = awards[thread.kind].all(project, thread.id, id, WHOLE_PAGES);
    const given = await read(z.array(awardSchema), listed).catch(absent);
    const self = await people.self();
    return !given || given.some(({ name, user }) => name === HEARD && user.id === self.id);
  }

  return {
    async acknowledge(thread, { id }) {
      // GitLab answers 404 when the reaction is there already.
      await awards[thread.kind].award(project, thread.id, id, HEARD).catch(absent);
    },

    async unheard(since) {
      // `after` takes a day, and leaves that day out.
      const after = new Date(since - DAY_MS).toISOString().slice(0, 10);
      const listed = rest.Events.all({ projectId: project, action: 'commented', after, sort: 'asc', ...WHOLE_PAGES });
      const unheard: CommentRef[] = [];
      for (const { note } of await read(z.array(eventSchema), listed)) {
        const kind = KINDS[note?.noteable_type ?? ''];
        if (!note?.noteable_iid || !kind || !isComment(note) || !commandOrHint(note.body)) continue;
        const ref = { thread: { kind, id: note.noteable_iid }, id: note.id };
        if (Date.parse(note.created_at) >= since && !(await isHeard(ref))) unheard.push(ref);
      }
      return unheard;
    },
  };
}
