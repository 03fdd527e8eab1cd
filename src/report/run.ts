import { plain } from '../core/plain.ts';
import type { Result, Status } from '../core/result.ts';
import { clip, count } from '../core/wording.ts';
import type { RunEvent } from '../events/event.ts';
import { prose, quote } from '../plan/markdown.ts';
import type { Plan } from '../plan/plan.ts';
import { proofSentence } from '../plan/renderers/v2-checks.ts';
import { renderCommands, renderDenials, renderFiles } from './actual.ts';
import { bullets, fit, join, section, shortCode } from './blocks.ts';
import { renderChecks } from './checks.ts';
import { cost, duration, oneLine, statusOf, tokens } from './format.ts';
import { progressLine } from './progress.ts';
import { renderTimeline } from './timeline.ts';

export interface ReportedRun {
  result: Result;
  plan?: Plan;
  events: readonly RunEvent[];
}

const HEADLINES: Record<Status, string> = {
  planned: '📋 Planned',
  waiting: '⏳ Waiting for approval',
  succeeded: '✅ Succeeded',
  no_changes: '✅ No changes',
  skipped: '⏭️ Skipped',
  failed: '❌ Failed',
  invalid: '❌ Invalid',
  not_approved: '⛔ Not approved',
  needs_approval: '⏸️ Needs approval',
  cancelled: '🛑 Cancelled',
};

/** The events of carrying the plan out, if that began. One `runner run` may hold the planning too. */
function actingIn({ result, events }: ReportedRun): readonly RunEvent[] | undefined {
  const approval = events.findIndex((event) => event.type === 'approval');
  if (approval < 0 && result.stage !== 'act') return undefined;
  const acting = events.slice(approval + 1);
  return acting.some(({ type }) => ['model_request', 'tool_call', 'patch'].includes(type)) ? acting : undefined;
}

/** A rehearsed plan that needs no model is applied exactly, or not at all. */
function aboutPlan({ summary, rehearsal }: Plan, result: Result, acting: readonly RunEvent[]): string {
  const isApplied = rehearsal && result.status === 'succeeded' && !acting.some(({ type }) => type === 'model_request');
  return join([
    !result.summary.startsWith(summary) && `**The plan:** ${prose(oneLine(summary, 300))}`,
    isApplied && 'The approved diff was applied exactly, with no model.',
  ]);
}

function warningsOf({ result, events }: ReportedRun): string[] {
  const messages = events.flatMap((event) => (event.type === 'warning' ? event.message : []));
  if (result.webhooks.some((receipt) => !receipt.delivered)) messages.unshift('Some webhooks were not delivered.');
  return [...new Set(messages)].map((message) => prose(oneLine(message, 500)));
}

function factsOf({ result, plan, events }: ReportedRun): string[] {
  const { plan_id, model, usage, pr_url, audit_digest } = result;
  const approval = events.findLast((event) => event.type === 'approval');
  const facts = {
    Cost:
      usage.requests > 0 &&
      `${cost(usage.cost_usd)}, for ${count(usage.requests, 'request')} (tokens: ${tokens(usage)})`,
    Model: model && shortCode(model),
    Time: duration(result.duration_ms),
    Sandbox: events.some((event) => event.type === 'sandbox') && result.sandbox,
    Plan: plan_id && `${shortCode(plan_id)}${plan?.id === plan_id ? `, revision ${plan.revision}` : ''}`,
    Approval: approval && prose(progressLine(approval) ?? ''),
    'Pull request': pr_url && shortCode(pr_url),
    'Audit digest': audit_digest && shortCode(audit_digest),
  };
  return Object.entries(facts).flatMap(([name, value]) => (value ? `**${name}:** ${value}` : []));
}

/** Markdown for a pull request, a comment or a step summary: under 50,000 characters, however long the run. */
export function renderRunReport(run: ReportedRun): string {
  const { result, plan, events } = run;
  const acting = actingIn(run);
  const followed = acting && plan;
  const checked = followed ?? (plan?.rehearsal && result.checks.length > 0 ? plan : undefined);
  const headline = statusOf({ status: HEADLINES[result.status], reason: result.reason });
  const summary = clip(plain(result.summary), 3000)
    .split('\n')
    .filter((line) => line.trim() !== '');
  const report = join([
    `## ${headline}: ${shortCode(result.task)}`,
    fit(
      summary.map((line) => quote(clip(line, 1000))),
      6000,
      (lines) => lines.join('\n>\n'),
    ),
    followed && aboutPlan(followed, result, acting),
    renderChecks(checked?.checks ?? [], checked?.evidence ?? [], result.checks, checked && proofSentence(checked)),
    renderFiles(followed, result.changed, events.findLast((event) => event.type === 'patch')?.deleted),
    followed && renderCommands(followed, acting),
    renderDenials(result.denied),
    section('Warnings', [bullets(warningsOf(run), 2000)]),
    section('Run', [bullets(factsOf(run), 3000), renderTimeline(events)]),
  ]);
  return `${report}\n`;
}
