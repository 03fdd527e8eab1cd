import { clip } from '../core/wording.ts';
import type { Payload } from './payload.ts';

/** Unescaped, `<!channel>` would ping everyone and `<url|text>` would disguise a link. */
const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

function notice({ event, record, stage, status, reason, summary, subject }: Payload): [string, string | undefined] {
  const end = record?.type === 'session_end' ? record : { reason, summary };
  if (record?.type === 'plan_ready') return ['a plan is ready for review', record.summary];
  if (status === 'planned') return ['a plan is ready for review', end.summary];
  if (status === 'running') return [record?.type ?? event, subject];
  return [`${stage} ended: ${status}${end.reason ? ` (${end.reason})` : ''}`, end.summary];
}

/** The body for a Slack incoming webhook. What the model wrote goes only where Slack formats and links nothing. */
export function slackBody(payload: Payload): object {
  const [what, detail] = notice(payload);
  const headline = `${payload.task}: ${what}`;
  const lines = [headline, detail, payload.plan_id && `Plan ${payload.plan_id}`].filter(
    (line): line is string => !!line,
  );
  return {
    text: escaped(headline),
    blocks: lines.map((line) => ({
      type: 'section',
      text: { type: 'plain_text', text: clip(escaped(line), 3000), emoji: false },
    })),
  };
}
