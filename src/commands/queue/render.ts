import { count } from '../../core/wording.ts';
import { join } from '../../report/blocks.ts';
import { oneLine } from '../../report/format.ts';
import type { ListedGroup, ListedPlan, QueueListing } from './listing.ts';
import { type QueueStyle, STYLES } from './styles.ts';
import type { OtherWait } from './waiting.ts';

const NEEDS: Record<OtherWait['needs'], string> = {
  answer: 'an answer',
  retry: 'a retry',
  new_plan: 'a new plan',
  run: 'its next run',
};

const RESULTS = { pull_request: 'a pull request', push: 'a pushed commit', none: 'a patch' };

const PROOFS = {
  fails_without_change: ' With only its tests, they fail.',
  passes_without_change: ' With only its tests, they pass too.',
};

function aboutDiff({ diff, rehearsed }: ListedGroup): string | undefined {
  if (diff === null) return 'The diff is too large to show here. `runner show --diff` prints it.';
  if (rehearsed) return undefined;
  return `${diff ? 'The diff is the work so far' : 'There is no diff yet'}: each run writes its own change, within these rights.`;
}

function aboutChecks({ checks, checked, rehearsed, proof }: ListedGroup, style: QueueStyle): string {
  if (checks.length === 0) return 'Checks: none, so the result is untested.';
  const state = checked ? 'passed on this diff' : rehearsed ? 'not passed on this diff yet' : 'to be run afterwards';
  return `Checks: ${checks.map(style.code).join(', ')}, ${state}.${proof ? PROOFS[proof] : ''}`;
}

function termsOf(group: ListedGroup, style: QueueStyle): string[] {
  const { rehearsed, setup = [], setup_env = [], services = [], publish, target } = group;
  const asked = rehearsed ? [] : [['Request', group.request], ...Object.entries(group.inputs)];
  const rights = {
    Write: rehearsed && group.diff ? [] : group.paths,
    Run: group.commands,
    Reach: [...group.hosts, ...services.map((port) => `localhost:${port}`)],
    Call: group.tools,
    'Set-up': setup,
    'Set-up gets': setup_env,
  };
  const base = target && publish !== 'none' ? `, based on ${style.code(target)}` : '';
  return [
    ...group.risks.map((risk) => `Warning: ${style.text(risk)}`),
    aboutDiff(group),
    ...asked.map(([name, text]) => text && style.text(oneLine(`${name}: ${text}`, 500))),
    ...Object.entries(rights).flatMap(([verb, items]) => items.map((item) => `${verb}: ${style.code(item)}`)),
    ...group.allows.map(style.text),
    aboutChecks(group, style),
    `Result: ${RESULTS[publish]}${base}. Sandbox: ${group.sandbox}.`,
  ].flatMap((line) => line || []);
}

const notesOn = ({ summary, other_context, approved_by }: ListedPlan): string =>
  [
    other_context && '[other lines around the change]',
    approved_by.length > 0 && `[not enough approvals: ${approved_by.join(', ')}]`,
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
    group.diff ? style.block(group.diff, 'diff') : undefined,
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
