import * as z from 'zod';
import { absent } from '../error.ts';
import type { Comment, Forge, Inline, ThreadId } from '../forge.ts';
import { markerOf } from '../marker.ts';
import { type GitLabApi, read, WHOLE_PAGES } from './client.ts';
import type { GitLabPeople } from './people.ts';
import { withoutQuickActions } from './quick-actions.ts';
import { discussionSchema, type GitLabNote, type GitLabProject, noteSchema } from './records.ts';

const EDITOR = 'query ($id: NoteID!) { note(id: $id) { lastEditedBy { id } } }';

const neverEdited = z.object({ data: z.object({ note: z.object({ lastEditedBy: z.null() }) }) });

/** An internal note stays out, since the runner's answer would show it to everybody. */
export const isComment = (note: GitLabNote): boolean => !note.system && !note.internal && !note.confidential;

function inlineOf(discussion: string, { position, resolved }: GitLabNote): Inline | undefined {
  const path = position?.new_path ?? position?.old_path;
  const line = position?.new_line ?? position?.old_line ?? undefined;
  return path ? { discussion, path, line, resolved: resolved ?? false } : undefined;
}

/** An owner can give a note any date, but not any id. These are dated before a plan that they follow. */
function backdatedAmong(comments: Comment[]): Comment[] {
  const plans = comments.filter(({ body }) => markerOf(body)?.plan);
  return comments.filter(({ id, created }) =>
    plans.some((plan) => plan.id < id && Date.parse(plan.created) > Date.parse(created)),
  );
}

type NoteApi = Pick<Forge, 'comments' | 'edited' | 'post' | 'replyTo' | 'supersede'>;

export function gitlabNotes(api: GitLabApi, people: GitLabPeople, about: () => Promise<GitLabProject>): NoteApi {
  const { rest, project, graphql } = api;
  const notes = { issue: rest.IssueNotes, pull: rest.MergeRequestNotes };
  const discussions = { issue: rest.IssueDiscussions, pull: rest.MergeRequestDiscussions };
  const backdated = new Set<number>();

  async function commentOf({ kind, id }: ThreadId, note: GitLabNote): Promise<Comment> {
    const author = await people.personOf(note.author);
    return {
      id: note.id,
      handle: `gid://gitlab/Note/${note.id}`,
      url: `${(await about()).web_url}/-/${kind === 'pull' ? 'merge_requests' : 'issues'}/${id}#note_${note.id}`,
      // An import can put any words under a person's name.
      author: note.imported ? { ...author, bot: true } : author,
      body: note.body,
      created: note.created_at,
      updated: note.updated_at,
    };
  }

  return {
    async comments(thread) {
      const all = await read(z.array(discussionSchema), discussions[thread.kind].all(project, thread.id, WHOLE_PAGES));
      const found = all.flatMap(({ id, notes }) =>
        notes.filter(isComment).map(async (note) => {
          const inline = inlineOf(id, notes[0] ?? note);
          return { ...(await commentOf(thread, note)), ...(inline && { inline }) };
        }),
      );
      const comments = (await Promise.all(found)).sort((a, b) => a.id - b.id);
      for (const { id } of backdatedAmong(comments)) backdated.add(id);
      return comments;
    },

    async edited({ id, handle, created, updated }) {
      if (backdated.has(id)) return true;
      if (created === updated) return false;
      // A reaction moves the date too, and only GraphQL tells the two apart.
      return !neverEdited.safeParse(await graphql(EDITOR, { id: handle }).catch(absent)).success;
    },

    async post(thread, body) {
      const posted = notes[thread.kind].create(project, thread.id, withoutQuickActions(body));
      return commentOf(thread, await read(noteSchema, posted));
    },

    async replyTo({ id }, { inline }, body) {
      await rest.MergeRequestDiscussions.addNote(project, id, inline?.discussion ?? '', withoutQuickActions(body));
    },

    async supersede(thread, { id }, body) {
      await notes[thread.kind].edit(project, thread.id, id, { body: withoutQuickActions(body) });
    },
  };
}
