/* Frozen: a pending plan's comment is checked by rendering the plan again. Change the wording in a new renderer. */
import { count, grouped, someOf } from '../../core/wording.ts';
import { code, fence, prose, quote } from '../markdown.ts';
import type { Limits, Plan, Scope } from '../plan.ts';

type OptionalText = string | false | undefined;

const MAX_QUOTED = 2000;

const blocks = (...parts: OptionalText[]): string => parts.filter(Boolean).join('\n\n');
const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n');
const section = (title: string, body: OptionalText): OptionalText => body && `### ${title}\n\n${body}`;
const folded = (title: string, body: string): string => `<details><summary>${title}</summary>\n\n${body}\n\n</details>`;

/** Inputs can be whole logs, so only their start is shown, and the plan says so. */
function given(label: string, value: string): OptionalText {
  if (value === '') return undefined;
  const rest = value.length - MAX_QUOTED;
  const shown = /\n|.{100}/.test(value) ? `\n\n${fence(value.slice(0, MAX_QUOTED))}` : ` ${code(value)}`;
  return `${label}:${shown}${rest > 0 ? `\n\n${rest} more characters are in plan.json.` : ''}`;
}

/** Each command has a line to itself, so that one can never be read as two. */
function scope({ paths, commands, hosts, tools }: Scope, none?: string): string[] {
  const line = (verb: string, items: string[], inline: number, empty?: string): string[] => {
    if (items.length === 0) return empty ? [`**${verb}:** ${empty}`] : [];
    const shown = items.map(code);
    return [
      `**${verb}:**${items.length <= inline ? ` ${shown.join(', ')}` : shown.map((item) => `\n  - ${item}`).join('')}`,
    ];
  };
  return [
    ...line('Write', paths, 4, none),
    ...line('Run', commands, 1, none),
    ...line('Reach', hosts, 4),
    ...line('Call', tools, 4),
  ];
}

function describeBudget({ iterations, tokens, minutes, cost_usd }: Limits): string {
  const cost = cost_usd === undefined ? 'no cost limit' : `at most ${cost_usd} USD`;
  return `${iterations} model requests, ${grouped(tokens)} tokens, ${minutes} minutes, ${cost}`;
}

const PUBLISH: Record<Plan['publish'], string> = {
  pull_request: 'a pull request',
  push: "a commit, pushed to the task's branch or to this pull request",
  none: 'a patch; nothing is pushed',
};

function terms(plan: Plan): string {
  const uncommitted = Object.keys(plan.basis.uncommitted).length;
  const base = `${code(plan.basis.commit.slice(0, 12) || 'no commit')}${uncommitted ? `, ${uncommitted} uncommitted` : ''}`;
  const sandbox =
    plan.sandbox === 'none'
      ? "**none**, so commands run with the user's rights and network"
      : `bubblewrap, with no network${plan.hosts.length > 0 ? ' but those hosts' : ' for the model'}`;
  return bullets([
    `Sandbox: ${sandbox}`,
    `Budget: ${describeBudget(plan.budget)}`,
    `Result: ${PUBLISH[plan.publish]}`,
    `Base: ${base}; expires ${plan.expires.slice(0, 16).replace('T', ' ')} UTC`,
  ]);
}

function allowance(plan: Plan): string {
  return bullets([
    ...scope(plan, 'nothing'),
    ...plan.beyond.map((line) => `**Beyond this plan:** ${prose(line)}`),
    `**Then the runner checks:** ${plan.checks.map(code).join(', ') || 'nothing, so the result is untested'}`,
  ]);
}

function details(plan: Plan): string {
  const evidence = plan.evidence.map(({ command, exit_code, output }) => {
    const line = `${exit_code === 0 ? '✅' : '❌'} The runner ran ${code(command)}: exit ${exit_code}`;
    return blocks(line, output.trim() && folded('Last lines', fence(output)));
  });
  const inputs = Object.entries(plan.inputs).sort(([a], [b]) => (a < b ? -1 : 1));
  return blocks(
    given('Request', plan.request),
    ...inputs.map(([name, value]) => given(`Input ${code(name)}`, value)),
    section('What approval allows', allowance(plan)),
    section('Findings', blocks(quote(plan.findings), ...evidence)),
    section('Steps', plan.steps.map((step, index) => `${index + 1}. ${prose(step)}`).join('\n')),
    section('Terms', terms(plan)),
  );
}

function savedWork({ work }: Plan): OptionalText {
  if (!work) return undefined;
  const files = someOf(work.files.map(code)) || 'no file';
  return section('Work so far', blocks(`${count(work.lines, 'line')} changed in ${files}.`, quote(work.note)));
}

function decision({ approve_with, id, question, amendment }: Plan): string {
  const approve = `${approve_with} ${id}`;
  const byComment = approve.startsWith('/');
  const how = byComment ? 'comment' : 'run';
  const reject = (text: string): string =>
    `${approve.replace('approve', 'reject')} ${byComment ? text : `--feedback "${text}"`}`;
  if (question && !amendment) return blocks(`To answer, ${how}:`, fence(reject('your answer')));
  const back = question
    ? `To answer, and get a new plan: ${code(reject('your answer'))}`
    : `To send it back: ${code(reject('what to change'))}`;
  return blocks(`To approve, ${how}:`, fence(approve), back);
}

export function renderV1(plan: Plan): string {
  const { amendment, question } = plan;
  const kind = question ? 'Question' : amendment ? 'Amendment' : 'Plan';
  const risks = plan.risks.map((risk) => `> - ${prose(risk)}`);
  const addition =
    amendment &&
    blocks(
      !question && section('Why it paused', quote(amendment.reason)),
      section(
        'What approval adds',
        bullets([...scope(amendment), ...(amendment.budget ? [`**Budget:** ${describeBudget(plan.budget)}`] : [])]),
      ),
    );
  return `${blocks(
    `## ${kind} for ${code(plan.task)}, revision ${plan.revision}`,
    risks.length > 0 && ['> [!WARNING]', ...risks].join('\n'),
    `**Summary:** ${prose(plan.summary)}`,
    question && section('The model asks', quote(question)),
    addition,
    savedWork(plan),
    amendment ? folded('The whole plan, with this addition', details(plan)) : !question && details(plan),
    decision(plan),
  )}\n`;
}
