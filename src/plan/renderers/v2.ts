/* Frozen: a pending plan's comment is checked by rendering the plan again. Change the wording in a new renderer. */
import { clip, count, grouped, someOf } from '../../core/wording.ts';
import { code, fence, prose, quote } from '../markdown.ts';
import type { Plan } from '../plan.ts';
import { renderDiff, renderShortDiff } from './diff.ts';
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
import { renderEvidence, renderRehearsal } from './v2-checks.ts';
import { quoteWithCode } from './v2-quote.ts';

/** A comment holds 65,536 characters, and its footer needs some. */
const ROOM = 59_000;
const ROOM_FOR_REVISION = 12_000;
const MAX_FEEDBACK = 1000;

const usesModel = ({ rehearsal, commands, hosts, tools }: Plan): boolean =>
  !rehearsal || commands.length + hosts.length + tools.length > 0;

function planning({ planner }: Plan): OptionalText {
  if (!planner) return undefined;
  const { requests, input_tokens, output_tokens, cost_usd } = planner.usage;
  const cost = cost_usd === null ? 'at an unknown price' : `for ${cost_usd.toFixed(2)} USD`;
  return `Planned by ${code(planner.model)} in ${count(requests, 'request')} and ${grouped(input_tokens + output_tokens)} tokens, ${cost}`;
}

function terms(plan: Plan): string {
  const { basis, target, setup = [], setup_env = [], services = [], approvals = 1 } = plan;
  const uncommitted = Object.keys(basis.uncommitted).length;
  const base = `${code(basis.commit.slice(0, 12) || 'no commit')}${uncommitted ? `, ${uncommitted} uncommitted` : ''}`;
  const sandbox =
    plan.sandbox === 'none' ? "**none**, so commands run with the user's rights and network" : 'bubblewrap';
  const secrets = setup_env.length > 0 ? `, with ${setup_env.map(code).join(', ')} on the unchanged base only` : '';
  const result = plan.publish === 'none' ? 'a patch, which the runner does not publish' : PUBLISH[plan.publish];
  const lines = [
    `Result: ${result}${target && plan.publish !== 'none' ? `, based on ${code(target)}` : ''}`,
    `Sandbox: ${sandbox}`,
    plan.agent &&
      `Made by an outside agent, ${code(plan.agent)}. The policy did not judge its calls: only the sandbox and this diff hold it`,
    setup.length > 0 && `Set-up: ${setup.map(code).join(', ')}${secrets}`,
    services.length > 0 && `Services: commands reach the machine's localhost on port ${services.join(', ')}`,
    usesModel(plan) && `Budget: ${describeBudget(plan.budget)}`,
    planning(plan),
    `Base: ${base}; needs ${count(approvals, 'approval')}; expires ${plan.expires.slice(0, 16).replace('T', ' ')} UTC`,
  ];
  return bullets(lines.filter((line) => typeof line === 'string'));
}

function allowance(plan: Plan): string {
  const allows = (plan.allows ?? []).map(prose);
  const checks = `**Then the runner checks:** ${plan.checks.map(code).join(', ') || 'nothing, so the result is untested'}`;
  if (!plan.rehearsal) return bullets([...scope(plan, 'no entries'), ...allows, checks]);
  if (!usesModel(plan))
    return bullets(['**Apply** exactly this diff, if the checks pass on a clean tree. No model runs.', ...allows]);
  const then = plan.work?.files.length
    ? '**Apply** this diff. A model then does what follows, and any further change to a file needs another approval.'
    : 'There is no diff. A model does what follows, and any change to a file needs another approval.';
  return bullets([then, ...scope({ ...plan, paths: [] }), ...allows, checks]);
}

function details(plan: Plan): string {
  const inputs = Object.entries(plan.inputs).sort(([a], [b]) => (a < b ? -1 : 1));
  const asked = [given('Request', plan.request), ...inputs.map(([name, value]) => given(`Input ${code(name)}`, value))];
  const allowed = section('What approval allows', allowance(plan));
  const findings = section(
    'Findings',
    blocks(quoteWithCode(plan.findings), ...(plan.rehearsal ? [] : plan.evidence.map(renderEvidence))),
  );
  const steps = section('Steps', plan.steps.map((step, index) => `${index + 1}. ${prose(step)}`).join('\n'));
  const output = plan.rehearsal?.output;
  const answer = output !== undefined && section('Output for the next step', fence(JSON.stringify(output), 'json'));
  const middle = plan.rehearsal ? [findings, answer, steps, ...asked, allowed] : [...asked, allowed, findings, steps];
  return blocks(...middle, section('Terms', terms(plan)));
}

function revision({ revises, rehearsal }: Plan, room: number): OptionalText {
  if (!revises) return undefined;
  const { feedback, patch } = revises;
  const fields = revises.fields.filter((field) => !rehearsal || field !== 'paths');
  const diff = patch && renderShortDiff(patch, room);
  return section(
    `Since revision ${revises.revision}`,
    blocks(
      ...feedback
        .slice(-3)
        .map(({ by, text }) => blocks(`It answers ${code(by)}:`, quoteWithCode(clip(text, MAX_FEEDBACK)))),
      fields.length > 0 && `Changed: ${fields.join(', ')}.`,
      patch === '' && 'The diff is the same.',
      diff
        ? blocks('The diff changed by:', diff)
        : rehearsal && patch !== '' && 'Read the whole diff again: how it changed cannot be shown here.',
    ),
  );
}

function savedWork({ work, rehearsal }: Plan, room: number): OptionalText {
  if (!work) return undefined;
  const name = rehearsal ? 'Diff' : 'Work so far';
  if (rehearsal && work.files.length === 0) return undefined;
  if (!work.patch) {
    const where = work.files.length > 0 ? ' That is too large to show here; `runner show --diff` prints it.' : '';
    return section(
      name,
      blocks(
        `${count(work.lines, 'line')} changed in ${someOf(work.files.map(code)) || 'no file'}.${where}`,
        quote(work.note),
      ),
    );
  }
  const note = work.note && folded('What has been done', quote(work.note));
  const { title, body } = renderDiff(work.patch, room - note.length);
  return section(`${name}: ${title}`, blocks(body, note));
}

function addition({ amendment, question, budget }: Plan): OptionalText {
  if (!amendment) return undefined;
  const adds = [...scope(amendment), ...(amendment.budget ? [`**Budget:** ${describeBudget(budget)}`] : [])];
  return blocks(
    !question && section('Why it paused', quote(amendment.reason)),
    section('What approval adds', bullets(adds)),
  );
}

function shortDecision(plan: Plan): string {
  const bare = `With no id, ${code(plan.approve_with)} is for the newest plan here.`;
  return blocks(decision({ ...plan, id: plan.id.slice(0, 8) }), (!plan.question || plan.amendment) && bare);
}

export function renderV2(plan: Plan): string {
  const { amendment, question, rehearsal } = plan;
  const head = blocks(
    `## ${question ? 'Question' : amendment ? 'Amendment' : 'Plan'} for ${code(plan.task)}, revision ${plan.revision}`,
    plan.risks.length > 0 && ['> [!WARNING]', ...plan.risks.map((risk) => `> - ${prose(risk)}`)].join('\n'),
    `**Summary:** ${prose(plan.summary)}`,
    question && section('The model asks', quoteWithCode(question)),
    addition(plan),
    rehearsal && !question && section('Checks', renderRehearsal(plan, rehearsal)),
  );
  const tail = blocks(
    amendment ? folded('The whole plan, with this addition', details(plan)) : !question && details(plan),
    plan.short ? shortDecision(plan) : decision(plan),
  );
  const room = ROOM - head.length - tail.length;
  const since = revision(plan, Math.min(ROOM_FOR_REVISION, room / 3)) || '';
  return `${blocks(head, since, savedWork(plan, room - since.length), tail)}\n`;
}
