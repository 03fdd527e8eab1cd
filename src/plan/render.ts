import { code, fence, prose, quote } from './markdown.ts';
import type { Limits, Plan, Scope } from './plan.ts';

type Block = string | false | undefined;

const MAX_QUOTED = 2000;

const blocks = (...parts: Block[]): string => parts.filter(Boolean).join('\n\n');
const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n');
const section = (title: string, body: Block): Block => body && `### ${title}\n\n${body}`;
const folded = (title: string, body: string): string => `<details><summary>${title}</summary>\n\n${body}\n\n</details>`;

/** Inputs can be whole logs, so only their start is shown, and the plan says so. */
function given(label: string, value: string): Block {
  if (value === '') return undefined;
  const rest = value.length - MAX_QUOTED;
  const shown = /\n|.{100}/.test(value) ? `\n\n${fence(value.slice(0, MAX_QUOTED))}` : ` ${code(value)}`;
  return `${label}:${shown}${rest > 0 ? `\n\n${rest} more characters are in plan.json.` : ''}`;
}

function scope(of: Scope, none?: string): string {
  const list = (title: string, items: string[], empty?: string): Block =>
    items.length > 0 ? `**${title}**\n\n${bullets(items.map(code))}` : empty && `**${title}:** ${empty}`;
  return blocks(
    list('Files it may write', of.paths, none),
    list('Commands it may run', of.commands, none),
    list('Hosts it may reach', of.hosts),
    list('Tools it may call', of.tools),
  );
}

export function describeBudget({ iterations, tokens, minutes, cost_usd }: Limits): string {
  const count = String(tokens).replace(/\B(?=(\d{3})+$)/g, ',');
  const cost = cost_usd === undefined ? 'no cost limit' : `at most ${cost_usd} USD`;
  return `${iterations} model requests, ${count} tokens, ${minutes} minutes, ${cost}`;
}

const PUBLISH: Record<Plan['publish'], string> = {
  pull_request: 'a pull request',
  push: 'a commit, pushed to a branch',
  none: 'a patch; nothing is pushed',
};

function terms(plan: Plan): string {
  const uncommitted = Object.keys(plan.basis.uncommitted).length;
  const base = `${code(plan.basis.commit.slice(0, 12) || 'no commit')}${uncommitted ? `, ${uncommitted} uncommitted` : ''}`;
  const sandbox =
    plan.sandbox === 'none'
      ? "**none**, so commands run with the user's rights and network"
      : 'bubblewrap, with no network but the hosts named';
  return bullets([
    `Checks: ${plan.checks.map(code).join(', ') || '**none**, so nothing tests the result'}`,
    `Sandbox: ${sandbox}`,
    ...plan.beyond.map((line) => `Beyond this plan: ${prose(line)}`),
    `Budget: ${describeBudget(plan.budget)}`,
    `Result: ${PUBLISH[plan.publish]}`,
    `Base: ${base}; expires ${plan.expires.slice(0, 16).replace('T', ' ')} UTC`,
  ]);
}

function details(plan: Plan): string {
  const evidence = plan.evidence.map(({ command, exit_code, output }) =>
    blocks(`${code(command)} exited ${exit_code}`, output.trim() && folded('Last lines', fence(output))),
  );
  const inputs = Object.entries(plan.inputs).sort(([a], [b]) => (a < b ? -1 : 1));
  return blocks(
    given('Request', plan.request),
    ...inputs.map(([name, value]) => given(`Input ${code(name)}`, value)),
    section('Findings', quote(plan.findings)),
    section('Evidence, recorded by the runner', blocks(...evidence)),
    section('Steps', plan.steps.map((step, index) => `${index + 1}. ${prose(step)}`).join('\n')),
    section('What approval allows', scope(plan, 'none')),
    section('Terms', terms(plan)),
  );
}

function savedWork({ work }: Plan): Block {
  if (!work) return undefined;
  const more = work.files.length > 20 ? ` and ${work.files.length - 20} more` : '';
  const files = work.files.slice(0, 20).map(code).join(', ') || 'no file';
  return section('Work so far', blocks(`${work.lines} lines changed in ${files}${more}.`, quote(work.note)));
}

function decision(plan: Plan): string {
  const approve = `${plan.approve_with} ${plan.id}`;
  const feedback = plan.approve_with.startsWith('/') ? '' : '--feedback ';
  const reject = (text: string): string => `${approve.replace('approve', 'reject')} ${feedback}"${text}"`;
  if (plan.question && !plan.amendment) return blocks('To answer:', fence(reject('your answer')));
  const back = plan.question ? `To answer, and get a new plan: ${code(reject('your answer'))}` : undefined;
  return blocks('To approve:', fence(approve), back ?? `To send it back: ${code(reject('what to change'))}`);
}

/** plan.md and the plan's comment. It depends on nothing but the plan, so act can check a comment against it. */
export function renderPlan(plan: Plan): string {
  const { amendment, question } = plan;
  const kind = question ? 'Question' : amendment ? 'Amendment' : 'Plan';
  const risks = plan.risks.map((risk) => `> - ${prose(risk)}`);
  const addition =
    amendment &&
    blocks(
      !question && section('Why it paused', quote(amendment.reason)),
      section(
        'What approval adds',
        blocks(scope(amendment), amendment.budget && `**Budget:** ${describeBudget(plan.budget)}`),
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
    section('Your decision', decision(plan)),
  )}\n`;
}
