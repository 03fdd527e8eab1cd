/* What the runner says in a thread, apart from plans. */
import type { State } from '../approval/state.ts';
import { patchOf } from '../changes/saved-patch.ts';
import type { Outcome } from '../core/result.ts';
import { clip, count } from '../core/wording.ts';
import type { Comment } from '../forge/forge.ts';
import { replyOf } from '../forge/reply.ts';
import { code, fence, prose, quote } from '../plan/markdown.ts';
import type { ThreadEvent } from './event.ts';
import type { ThreadOutcome } from './handled.ts';

/** Together they fit in one comment. */
const MAX_REPORT = 50_000;
const MAX_DIFF = 10_000;

/** An act's reply is its report, unless a pull request of its own has that. */
function resultText({ issue }: ThreadEvent, state: State, outcome: Outcome): string {
  const { acted, phase, publication } = state;
  const report = acted?.report?.slice(0, MAX_REPORT).trim();
  if (report && acted?.summary === outcome.summary) return `${report}\n\n${savedDiff(state)}`;
  const delivered = outcome.status === 'succeeded' && phase === 'published';
  const pull = /^https?:\/\/[\w.:/-]+$/.exec(publication?.pr_url ?? '')?.[0];
  if (delivered && pull && !issue?.pull) return `✅ **Done.** The change and its report are in ${pull}`;
  const unpublished = outcome.reason === 'publish' && phase === 'done';
  if (!report || !(delivered || unpublished)) return replyOf(outcome);
  return `${replyOf(outcome)}\n\n${report}\n\n${unpublished ? savedDiff(state) : ''}`;
}

/** Work that is on no branch can be read only here. */
function savedDiff({ work }: State): string {
  if (!work?.patch) return '';
  const diff = patchOf(work).toString();
  const rest = diff.length > MAX_DIFF ? "\n\nAll of it is `changes.patch` in the job's artifact." : '';
  // Indented, so that no line of it can pass for a command or for an offer to approve.
  const shown = fence(clip(diff, MAX_DIFF), 'diff').replace(/^/gm, '> ');
  return `<details><summary>The saved diff, of ${count(work.files.length, 'file')}</summary>\n\n${shown}${rest}\n\n</details>`;
}

export async function textOf(event: ThreadEvent, state: State, outcome: ThreadOutcome): Promise<string> {
  const { comment, sender, failedRun } = event.trigger;
  const { status, summary, awaitsMore, declined } = outcome;
  const verb = comment?.command.verb;
  if (verb === 'ask' && status === 'succeeded') {
    const { inertMarkdown } = await import('../forge/inert-markdown.ts');
    return `💬 **The model's answer.** Nothing was changed.\n\n${clip(inertMarkdown(summary), MAX_REPORT)}`;
  }
  if (verb === 'hint' && outcome.reason === 'missing') return `> 💡 ${prose(summary)}`;
  if (declined) return `💡 ${prose(summary)}`;
  if (awaitsMore && sender) return `👍 Thanks, ${code(sender.login)}. ${summary}`;
  if (failedRun && status === 'no_changes')
    return `⚠️ **CI failed, and no fix is proposed.**\n\n${quote(clip(summary, 4000))}`;
  return resultText(event, state, outcome).trimEnd();
}

/** Where a person looks next. */
export function linksOf({ options }: ThreadEvent, { status }: Outcome, shown?: Comment): string {
  const log = ['failed', 'cancelled', 'no_changes'].includes(status) && options.platform.ci?.url;
  return [shown && `[The current plan](${shown.url})`, log && `[The run's log](${log})`].filter(Boolean).join(' · ');
}

/** The marker stays, since it says which plan a bare approval was for. */
export function supersededText(old: Comment, by: Comment): string {
  const [marker, ...lines] = old.body.split('\n');
  const plan = `<details><summary>What it said</summary>\n\n${lines.join('\n')}\n\n</details>`;
  return `${marker}\n**Superseded** by [a newer plan](${by.url}).\n\n${plan}`;
}

export const addressedText = (commit: string, path: string): string =>
  `The runner changed ${code(path)} in ${commit.slice(0, 12)}. Resolve this if that settles it.`;
