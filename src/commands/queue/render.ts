import { count } from '../../core/wording.ts';
import { code, fence, prose, reveal, table } from '../../plan/markdown.ts';
import { join, link } from '../../report/blocks.ts';
import { columns, oneLine } from '../../report/format.ts';
import type { ListedGroup, ListedPlan, QueueListing } from './listing.ts';
import type { OtherWait } from './waiting.ts';

/** How a format sets each kind of untrusted text. The lines and cells that it is given are set already. */
interface QueueStyle {
  heading(text: string): string;
  text(text: string): string;
  code(text: string): string;
  link(url: string): string;
  block(text: string, language: string): string;
  list(lines: string[]): string;
  table(head: string[], rows: string[][]): string;
}

const indented = (text: string): string => text.trimEnd().replace(/^/gm, '  ');
const line = (text: string): string => reveal(text).replaceAll('\n', '\\n');

const STYLES: Record<'text' | 'markdown', QueueStyle> = {
  text: {
    heading: (text) => `== ${text}`,
    text: line,
    code: (text) => `\`${line(text)}\``,
    link: line,
    block: (text) => indented(reveal(text)),
    list: (lines) => indented(lines.join('\n')),
    table: (head, rows) => indented(columns([head, ...rows])),
  },
  markdown: {
    heading: (text) => `### ${text}`,
    text: prose,
    code,
    link,
    block: fence,
    list: (lines) => lines.map((one) => `- ${one}`).join('\n'),
    table,
  },
};

const NEEDS: Record<OtherWait['needs'], string> = {
  answer: 'an answer',
  retry: '/runner retry',
  new_plan: '/runner plan',
  run: 'its next run',
};

const RESULTS = { pull_request: 'a pull request', push: 'a pushed commit', none: 'a patch' };

function termsOf(group: ListedGroup, style: QueueStyle): string[] {
  const { risks, request, diff, paths, commands, hosts, tools, beyond, checks, sandbox, publish } = group;
  const allowed = { Write: diff ? [] : paths, Run: commands, Reach: hosts, Call: tools };
  return [
    ...risks.map((risk) => `Warning: ${style.text(risk)}`),
    ...(diff ? [] : ['There is no diff yet. These plans ask for the same rights, and each run writes its own change.']),
    ...(request ? [`Request: ${style.text(oneLine(request, 500))}`] : []),
    ...Object.entries(allowed).flatMap(([verb, items]) => items.map((item) => `${verb}: ${style.code(item)}`)),
    ...beyond.map((text) => `Beyond the plan: ${style.text(text)}`),
    `Checks: ${checks.map(style.code).join(', ') || 'none, so the result is untested'}`,
    `Result: ${RESULTS[publish]}. Sandbox: ${sandbox}.`,
  ];
}

const notesOn = ({ summary, other_context, approved_by }: ListedPlan): string =>
  [
    other_context && '[other lines around the change]',
    approved_by.length > 0 && `[approved so far by ${approved_by.join(', ')}]`,
    oneLine(summary, 100),
  ]
    .filter(Boolean)
    .join(' ');

function groupBlock(group: ListedGroup, command: string, style: QueueStyle): string {
  const rows = group.plans.map((plan) => [
    style.text(plan.repository),
    style.link(plan.url),
    style.text(notesOn(plan)),
  ]);
  return join([
    style.heading(`${style.text(group.task)}: ${count(rows.length, 'plan')}`),
    style.list(termsOf(group, style)),
    group.diff && style.block(group.diff, 'diff'),
    style.table(['Repository', 'Plan', 'Summary'], rows),
    rows.length > 1 ? 'To approve them all (--only and --except take repositories):' : 'To approve it:',
    style.block(`${command} --approve ${group.id}`, 'sh'),
  ]);
}

function headline({ repositories, groups, others, problems }: QueueListing): string {
  const plans = groups.reduce((sum, group) => sum + group.plans.length, 0);
  const decided = others.filter(({ needs }) => needs === 'run').length;
  const unread = new Set(problems.map(({ repository }) => repository)).size;
  const parts = [
    `${count(plans, 'plan')} to approve${plans > 1 ? ` in ${count(groups.length, 'group')}` : ''}`,
    others.length > decided && `${others.length - decided} more for a person`,
    decided > 0 && `${decided} decided and not yet run`,
    unread > 0 && `${unread} not read in full`,
  ];
  return `${count(repositories, 'repository', 'repositories')}: ${parts.filter(Boolean).join(', ')}.`;
}

/** `command` is the one that made the list, without its flags. */
export function renderQueue(listing: QueueListing, command: string, format: keyof typeof STYLES): string {
  const style = STYLES[format];
  const others = listing.others
    .filter(({ needs }) => needs !== 'run')
    .map(({ repository, task, needs, url, summary }) => [
      ...[repository, task, NEEDS[needs]].map(style.text),
      style.link(url),
      style.text(oneLine(summary)),
    ]);
  const problems = listing.problems.map(({ repository, message }) =>
    style.text(oneLine(`${repository}: ${message}`, 500)),
  );
  const blocks = [
    ...listing.groups.map((group) => groupBlock(group, command, style)),
    others.length > 0 &&
      join([style.heading('Not for approval'), style.table(['Repository', 'Task', 'Needs', 'Link', 'Why'], others)]),
    problems.length > 0 && join([style.heading('Not read'), style.list(problems)]),
  ];
  return join(format === 'text' ? [...blocks, headline(listing)] : [headline(listing), ...blocks]);
}
