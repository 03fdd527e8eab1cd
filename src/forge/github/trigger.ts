import * as z from 'zod';
import { invalid, type Outcome } from '../../core/result.ts';
import { commandOrHint } from '../command.ts';
import type { ThreadId } from '../forge.ts';
import { type ForgeEvent, skipped, type Trigger } from '../platform.ts';
import { inlineId, personOf, reviewId } from './records.ts';

const numbered = z.object({ number: z.number() });
const identified = z.object({ id: z.number().optional() });
const titled = numbered.extend({
  title: z.string().optional(),
  body: z.string().nullish(),
  updated_at: z.string().optional(),
});
const user = z.object({ login: z.string(), id: z.number().optional(), type: z.string().optional() });
const written = z.object({ id: z.number().optional(), body: z.string().nullish(), user: user.nullish() });
const branch = z.object({ repo: identified.nullish() }).optional();

/** GitHub sends a dispatch input that was left blank as an empty string. */
const blankable = <T extends z.ZodType>(type: T) => z.preprocess((value) => value || undefined, type.optional());

const dispatch = z.object({
  mode: blankable(z.enum(['auto', 'plan', 'act'])),
  request: blankable(z.string()),
  thread: blankable(z.coerce.number().int().positive()),
});

const payloads = z.object({
  action: z.string().optional(),
  sender: user.optional(),
  repository: identified.optional(),
  issue: titled.extend({ pull_request: z.unknown().optional() }).optional(),
  pull_request: titled.extend({ head: branch, base: branch }).optional(),
  comment: written.optional(),
  review: written.nullish(),
  workflow_run: z
    .object({
      id: z.number().optional(),
      conclusion: z.string().nullish(),
      pull_requests: z.array(numbered.extend({ base: z.object({ repo: identified }) }).nullable()),
    })
    .optional(),
  inputs: z.unknown().optional(),
  client_payload: z.unknown().optional(),
});

const STARTS = ['opened', 'reopened', 'synchronize', 'synchronized', 'ready_for_review', 'labeled', 'assigned'];

const TOGETHER = ['opened', 'labeled', 'assigned'];

const COMMENT_IDS = { issue_comment: Number, pull_request_review: reviewId, pull_request_review_comment: inlineId };

const threadOf = (kind: ThreadId['kind'], id?: number): ThreadId | undefined => (id ? { kind, id } : undefined);

/** Needs neither the network nor the task, so that an event for somebody else ends at once. */
export function triggerOf({ name, payload }: ForgeEvent): Trigger | Outcome {
  const parsed = payloads.safeParse(payload);
  if (!parsed.success) return invalid(`This is not a \`${name}\` event. ${z.prettifyError(parsed.error)}`);
  const { action = '', issue, pull_request, workflow_run, inputs, client_payload } = parsed.data;
  const sender = personOf(parsed.data.sender);
  const { number, title, body, updated_at } = issue ?? pull_request ?? {};
  const thread = threadOf(pull_request || issue?.pull_request ? 'pull' : 'issue', number);
  const seen = title === undefined ? undefined : { title, body: body ?? '' };

  switch (name) {
    case 'issue_comment':
    case 'pull_request_review':
    case 'pull_request_review_comment': {
      const comment = name === 'pull_request_review' ? parsed.data.review : parsed.data.comment;
      if (!['created', 'submitted'].includes(action) || !comment?.id || !thread)
        return skipped('Only a new comment is a command.');
      const command = commandOrHint(comment.body ?? '');
      if (!command) return skipped('The comment holds no `/runner` command.');
      const author = personOf(comment.user);
      if (author.bot) return skipped('A bot wrote the comment.');
      if (pull_request?.head?.repo?.id !== pull_request?.base?.repo?.id) {
        return skipped("A review of a fork's pull request gets no secrets and cannot be answered. Use a comment.");
      }
      return { thread, seen, step: 'due', sender: author, comment: { id: COMMENT_IDS[name](comment.id), command } };
    }
    case 'issues':
    case 'pull_request':
    case 'pull_request_target': {
      if (!thread || !STARTS.includes(action))
        return skipped(`\`${name}\` events of type \`${action}\` start nothing.`);
      const at = TOGETHER.includes(action) ? (updated_at ?? new Date().toISOString()) : undefined;
      return { thread, seen, step: 'due', sender, at };
    }
    case 'workflow_dispatch':
    case 'repository_dispatch': {
      const asked = dispatch.safeParse(inputs ?? client_payload ?? {});
      if (!asked.success) return invalid(`The dispatch cannot be used. ${z.prettifyError(asked.error)}`);
      const { mode = 'auto', request } = asked.data;
      const step = mode !== 'auto' ? mode : request ? 'plan' : 'due';
      return {
        thread: threadOf('issue', asked.data.thread) ?? 'own',
        step,
        sender,
        byWriter: true,
        ...(mode === 'plan' && { only: true }),
        ...(request && { request }),
      };
    }
    case 'workflow_run': {
      // The list also has other repositories' pull requests from this branch.
      const pull = workflow_run?.pull_requests.find((one) => one?.base.repo.id === parsed.data.repository?.id);
      const hasFailed = ['failure', 'timed_out'].includes(workflow_run?.conclusion ?? '');
      return {
        thread: threadOf('pull', pull?.number) ?? 'own',
        step: 'due',
        ...(hasFailed && { failedRun: workflow_run?.id }),
      };
    }
    case 'schedule':
      return { thread: 'own', step: 'due' };
    default:
      // The checkout is then the pull request's own, so it must not be taken for the owner's.
      return pull_request ? skipped(`\`${name}\` events start nothing. Use a comment.`) : { step: 'due' };
  }
}
