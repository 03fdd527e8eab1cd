/* Frozen: a pending plan's comment is checked by rendering the plan again. Change the wording in a new renderer. */
import { count, someOf } from '../../core/wording.ts';
import { code, fence, prose, quote } from '../markdown.ts';
import type { Plan } from '../plan.ts';
import {
  blocks,
  bullets,
  decision,
  describeBudget,
  folded,
  given,
  type OptionalText,
  PUBLISH,
  scope,
  section,
} from './parts.ts';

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
