import { clip } from '../core/wording.ts';
import type { RunEvent } from '../events/event.ts';
import type { Payload } from './payload.ts';

/** Unescaped, `<!channel>` would ping everyone and `<url|text>` would disguise a link. */
const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** What the rest of the run says about its end. */
export interface RunFacts {
  /** It left something to merge or to commit. */
  hasResult: boolean;
  /** A later job of the same workflow run reports this end. */
  handsOver: boolean;
}

/** Whether the event ends a run in a way that a person must act on, and has not been told of. */
export function needsPerson(event: RunEvent, { hasResult, handsOver }: RunFacts): boolean {
  if (event.type !== 'session_end' || event.repeated || handsOver) return false;
  return event.status === 'succeeded' ? hasResult : !['waiting', 'skipped', 'no_changes'].includes(event.status);
}

function notice(payload: Payload): [string, string | undefined] {
  const { event, record, stage, status, subject, pr_url } = payload;
  const { reason, summary } = record?.type === 'session_end' ? record : payload;
  if (record?.type === 'plan_ready') return ['a plan is ready for review', record.summary];
  if (status === 'planned') return ['a plan is ready for review', summary];
  if (status === 'needs_approval')
    return [`it is waiting for ${reason === 'question' ? 'an answer' : 'approval'}`, summary];
  if (status === 'succeeded' && pr_url) return ['a pull request is ready for review', summary];
  if (status === 'running') return [record?.type ?? event, subject];
  return [`${stage} ended: ${status}${reason ? ` (${reason})` : ''}`, summary];
}

function linksOf({ pr_url, thread, thread_url, ci_run_url }: Payload): string[] {
  const links = {
    'Pull request': pr_url,
    [`Thread ${thread}`]: thread_url !== pr_url && thread_url,
    'CI run': ci_run_url,
  };
  return Object.entries(links).flatMap(([label, url]) =>
    url && /^https?:\/\/[^\s<>|]+$/.test(url) ? `<${escaped(url)}|${escaped(label)}>` : [],
  );
}

const plainSection = (line: string): object => ({
  type: 'section',
  text: { type: 'plain_text', text: clip(escaped(line), 3000), emoji: false },
});

/** The body for a Slack incoming webhook. What the model wrote goes only where Slack formats and links nothing. */
export function slackBody(payload: Payload): object {
  const { repository, task, plan_id, requested_by = [], approved_by = [], refused_approvers = [] } = payload;
  const [what, detail] = notice(payload);
  // Without the host, which Slack would turn into a link of its own.
  const headline = `${repository ? `${repository.replace(/^[^/]*\//, '')}, ` : ''}${task}: ${what}`;
  const people = Object.entries({
    'Asked by': requested_by,
    'Approved by': approved_by,
    'Not counted:': refused_approvers,
  });
  const facts = [
    ...(plan_id ? [`Plan ${plan_id}`] : []),
    ...people.flatMap(([label, names]) => (names.length > 0 ? `${label} ${names.join(', ')}` : [])),
  ];
  const links = linksOf(payload);
  return {
    text: [escaped(headline), ...links.slice(0, 1)].join(' '),
    blocks: [
      ...[headline, detail, facts.join(' · ')].flatMap((line) => (line ? plainSection(line) : [])),
      ...(links.length > 0 ? [{ type: 'section', text: { type: 'mrkdwn', text: links.join(' · ') } }] : []),
    ],
  };
}
