import type { Outcome, Status } from '../core/result.ts';
import { quote } from '../plan/markdown.ts';

const MAX_SUMMARY = 4000;

const HEADLINES: Partial<Record<Status, string>> = {
  waiting: '⏳ **Waiting**',
  succeeded: '✅ **Done**',
  no_changes: '✅ **Nothing to do**',
  invalid: '❓ **That cannot be run**',
  cancelled: '🛑 **Cancelled**',
  not_approved: '⛔ **Nothing was run**',
};

/** The stages advise with the CLI's commands, which a reader of the thread types as comments. */
export const asComments = (text: string): string => text.replace(/`runner (plan|retry|continue)`/g, '`/runner $1`');

/** A summary may hold a model's words, so it is quoted. */
export function replyOf({ status, reason, summary }: Outcome): string {
  const headline = `${HEADLINES[status] ?? '❌ **Failed**'}${reason ? ` (${reason.replace(/\W/g, '')})` : ''}`;
  return `${headline}\n\n${quote(asComments(summary).slice(0, MAX_SUMMARY))}`;
}

export const OWN_ISSUE =
  'This task posts its plans and results here. Each plan ends with the comment that approves it. ' +
  'Close the issue whenever you like: the next plan opens another.';
