import { parseOrNothing } from '../../config/json.ts';
import { clip, grouped } from '../../core/wording.ts';
import type { Emit, EventOf } from '../../events/event.ts';
import type { Redactor } from '../../events/redact.ts';
import type { AgentPreset, AgentReport } from './preset.ts';

/** Longer lines are skipped, and of a longer answer the start is kept. */
const MAX_CHARACTERS = 1_000_000;
const MAX_FIELD = 2000;
const READ_ONLY = /^(read_file|list_directory|glob_search|grep_search)$/;

export interface ReportOptions {
  /** The agent's name in the events. */
  agent: string;
  /** The folder that it works in. */
  root: string;
  maxCalls: number;
  emit: Emit;
  redactor: Redactor;
}

export interface ReportReader {
  push(stdout: string): void;
  /** Its answer, and its own word that it failed. Both are redacted. */
  end(): { answer: string; failure?: string };
}

type CallFields = Omit<EventOf<'tool_call'>, 'type' | 'ts' | 'decision' | 'rule' | 'reason' | 'source'>;

const textOf = (value: unknown): string =>
  [value]
    .flat()
    .filter((part) => typeof part === 'string')
    .join(' ');

/** Turns an agent's stdout into events that are marked as its own report. */
export function readReports({ read }: AgentPreset, options: ReportOptions): ReportReader {
  const { agent, root, maxCalls, emit, redactor } = options;
  const field = (value: unknown, most = MAX_FIELD): string => clip(redactor.text(textOf(value)), most);
  const open = new Map<string, { call: CallFields; start: number }>();
  let calls = 0;
  let answer = '';
  let failure: string | undefined;
  let line = '';

  function onCall(call_id: string, tool: unknown, about: unknown): void {
    if (open.has(call_id)) return;
    answer = '';
    if (++calls === maxCalls + 1) {
      emit({
        type: 'warning',
        message: `${agent} reported more than ${grouped(maxCalls)} calls. The rest are left out.`,
      });
    }
    if (calls > maxCalls) return;
    const [tool_id, subject] = [field(tool, 100), field(about).replaceAll(`${root}/`, '')];
    const operation = READ_ONLY.test(tool_id) ? 'get' : 'set';
    const call: CallFields = { call_id, tool_id, operation, subject, agent, reported: true, tree: 'scratch' };
    open.set(call_id, { call, start: performance.now() });
    const reason = `This is ${agent}'s own report. The gate did not see the call.`;
    emit({ type: 'tool_call', ...call, decision: 'allow', rule: 'outside_agent', reason });
  }

  function onResult(id: string, ok: boolean, output: unknown): void {
    const begun = open.get(id);
    if (!begun) return;
    open.delete(id);
    const duration_ms = Math.round(performance.now() - begun.start);
    emit({
      type: 'tool_result',
      ...begun.call,
      ok,
      outcome: ok ? 'ok' : 'failed',
      preview: field(output),
      duration_ms,
    });
  }

  function onReport(report: AgentReport): void {
    if (report.kind === 'call') onCall(field(report.id, 100), report.tool, report.subject);
    else if (report.kind === 'result') onResult(field(report.id, 100), report.ok, report.output);
    else if (report.kind === 'failure') failure = field(report.text);
    else if (report.partial) addToAnswer(textOf(report.text));
    else answer = textOf(report.text);
  }

  function addToAnswer(text: string): void {
    if (answer.length < MAX_CHARACTERS) answer += text;
  }

  function readLines(stdout: string): void {
    for (const [index, part] of stdout.split('\n').entries()) {
      if (index > 0) {
        if (line.startsWith('{')) for (const report of read?.(Object(parseOrNothing(line))) ?? []) onReport(report);
        line = '';
      }
      if (line.length < MAX_CHARACTERS) line += part;
    }
  }

  return {
    push: read ? readLines : addToAnswer,
    end() {
      readLines('\n');
      return { answer: redactor.text(answer).trim(), failure };
    },
  };
}
