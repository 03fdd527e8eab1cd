import { readTrail } from '../audit/read.ts';
import { verifyTrail } from '../audit/verify.ts';
import { plain } from '../core/plain.ts';
import { addUsage, NO_USAGE } from '../core/usage.ts';
import type { EventOf, RunEvent } from '../events/event.ts';
import { tallyOf } from '../events/tally.ts';
import { code, prose, table } from '../plan/markdown.ts';
import { callsIn, outcomeOf, type ToolCallRecord } from './calls.ts';
import { cost, duration, oneLine, statusOf, tokens } from './format.ts';
import { progressLine } from './progress.ts';

/** One stage of a trail, ready for either format. */
interface StageSummary {
  title: string;
  facts: [string, string][];
  calls: ToolCallRecord[];
  notes: string[];
  ending: string;
}

const NOTED = new Set<RunEvent['type']>([
  'approval',
  'approval_refused',
  'plan_edited',
  'rejection',
  'drift',
  'connection',
  'check',
  'patch',
  'published',
  'warning',
]);

function summarise(events: RunEvent[]): StageSummary {
  const all = <Type extends RunEvent['type']>(type: Type): EventOf<Type>[] =>
    events.filter((event): event is EventOf<Type> => event.type === type);
  const distinct = (values: (string | undefined)[]): string => [...new Set(values.filter(Boolean))].join(', ');

  const [start] = all('session_start');
  const [end] = all('session_end');
  const where = tallyOf(events);
  const calls = callsIn(events);
  const requests = all('model_request');
  const usage = end?.usage ?? requests.map((request) => request.usage).reduce(addUsage, NO_USAGE);
  const deliveries = all('hook_delivery');
  const lost = deliveries.filter((delivery) => !delivery.delivered);
  const spending = {
    Iterations: String(requests.length),
    Denials: String(calls.filter((call) => call.decision === 'deny').length),
    Tokens: tokens(usage),
    Cost: cost(usage.cost_usd),
  };
  const facts = {
    Started: start?.ts,
    Session: start?.session_id,
    Repository: where.repository,
    Thread: where.thread_url,
    'Started by': where.actor,
    'CI run': where.ci_run_url,
    Base: where.base_commit,
    Follows: start?.previous_trail,
    Plan: distinct(events.map((event) => ('plan_id' in event ? event.plan_id : undefined))),
    Model: distinct(all('model_selected').map((event) => event.model)),
    Sandbox: distinct(all('sandbox').map((event) => event.level)),
    ...(requests.length + calls.length > 0 && spending),
    Hooks: deliveries.length > 0 && `${deliveries.length - lost.length} delivered, ${lost.length} failed`,
  };
  return {
    title: start ? `${start.stage}: ${start.task}` : 'Records outside any stage',
    facts: Object.entries(facts).filter((fact): fact is [string, string] => Boolean(fact[1])),
    calls,
    notes: events.flatMap((event) => (NOTED.has(event.type) && progressLine(event)?.trim()) || []),
    ending: end
      ? `Ended ${statusOf(end)} after ${duration(end.duration_ms)}: ${end.summary}`
      : 'No end was recorded: the stage was killed, or is still running.',
  };
}

/** Only intact records are read, because a changed one may hold anything. */
async function* stagesIn(file: string, intact: number): AsyncIterable<StageSummary> {
  const events: RunEvent[] = [];
  let read = 0;
  for await (const record of readTrail(file)) {
    if (++read > intact) break;
    if (record.type !== 'seal' && record.type !== 'interrupted') events.push(record);
    else if (events.length > 0) yield summarise(events.splice(0));
  }
  if (events.length > 0) yield summarise(events);
}

const toolOf = ({ agent, tool_id }: ToolCallRecord): string => (agent ? `${agent}/${tool_id}` : tool_id);

function whereOf({ cwd, tree, reported }: ToolCallRecord, quote: (path: string) => string): string {
  const parts = [
    cwd && ` in ${quote(oneLine(cwd))}`,
    tree && tree !== 'workspace' && ` on the ${tree} tree`,
    reported && ', by its own report',
  ];
  return parts.filter(Boolean).join('');
}

function asText({ title, facts, calls, notes, ending }: StageSummary): string {
  const line = (text: string): string => oneLine(text, 1000);
  const blocks = [
    facts.map(([name, value]) => `${name}: ${line(value)}`),
    calls.flatMap((call, index) => [
      line(`[${index + 1}] ${toolOf(call)}(${call.subject && JSON.stringify(call.subject)})${whereOf(call, String)}`),
      `    → ${line(outcomeOf(call))}`,
    ]),
    notes,
  ];
  const body = blocks.flatMap((block) => (block.length > 0 ? [...block, ''] : []));
  return [`┌─ ${line(title)}`, ...body.map((text) => `│ ${text}`.trimEnd()), `└─ ${line(ending)}`].join('\n');
}

function asMarkdown({ title, facts, calls, notes, ending }: StageSummary): string {
  const rows = calls.map((call, index) => [
    String(index + 1),
    code(toolOf(call)),
    call.subject && `${code(oneLine(call.subject, 1000))}${whereOf(call, code)}`,
    prose(outcomeOf(call)),
  ]);
  const blocks = [
    `### ${prose(title)}`,
    prose(ending),
    facts.map(([name, value]) => `- **${name}:** ${prose(value)}`).join('\n'),
    rows.length > 0 && table(['#', 'Tool', 'Subject', 'Outcome'], rows),
    notes.map((note) => `- ${prose(note)}`).join('\n'),
  ];
  return blocks.filter(Boolean).join('\n\n');
}

/** Each stage of a trail, then whether the trail can be trusted. */
export async function renderAudit(file: string, format: 'text' | 'markdown'): Promise<string> {
  const { state, records, message } = await verifyTrail(file);
  const blocks: string[] = [];
  for await (const stage of stagesIn(file, records)) blocks.push(format === 'text' ? asText(stage) : asMarkdown(stage));
  const verdict = state === 'broken' ? `${message} Only the records before the break are shown.` : message;
  return plain((format === 'text' ? [...blocks, verdict] : ['## Audit trail', prose(verdict), ...blocks]).join('\n\n'));
}
