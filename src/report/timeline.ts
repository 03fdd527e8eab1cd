import type { RunEvent } from '../events/event.ts';
import { fence } from '../plan/markdown.ts';
import { details } from './blocks.ts';
import { oneLine } from './format.ts';
import { stepName, wentWrong } from './progress.ts';

interface TimelineStep {
  label: string;
  start: number;
  ms: number;
  failed: boolean;
}

const MAX_STEPS = 30;

function stepOf(event: RunEvent): TimelineStep | undefined {
  const step = (label: string, ms: number, failed: boolean): TimelineStep => ({
    label,
    start: Date.parse(event.ts) - ms,
    ms: Math.max(1, Math.round(ms)),
    failed,
  });
  switch (event.type) {
    case 'model_request':
      return step('model', event.duration_ms, false);
    case 'tool_result':
      return step(`${event.tool_id} ${event.subject}`, event.duration_ms, !event.ok);
    case 'check':
      return step(stepName(event), event.duration_ms, wentWrong(event));
    default:
      return undefined;
  }
}

/** Mermaid has no quoting here, so a label keeps only characters that mean nothing to it. */
const labelOf = (text: string): string => oneLine(text.replace(/[^\p{L}\p{N}_./=*-]+/gu, ' '), 48);

/** A Mermaid chart of where the time went. Of a long run it shows the longest steps. */
export function renderTimeline(events: readonly RunEvent[]): string | undefined {
  const steps = events.flatMap((event) => stepOf(event) ?? []);
  if (steps.length === 0) return undefined;
  const origin = steps.reduce((first, step) => Math.min(first, step.start), Infinity);
  const longest = new Set(steps.toSorted((a, b) => b.ms - a.ms).slice(0, MAX_STEPS));

  // The leading number keeps a label from being read as a keyword.
  const bars = steps.flatMap((step, index) => {
    const clock = new Date(step.start - origin).toISOString().slice(11, -1);
    return longest.has(step)
      ? `${index + 1}. ${labelOf(step.label)} :${step.failed ? 'crit, ' : ''}${clock}, ${step.ms}ms`
      : [];
  });
  const chart = ['gantt', 'dateFormat HH:mm:ss.SSS', 'axisFormat %H:%M:%S', 'todayMarker off', ...bars].join('\n  ');
  const title = steps.length > MAX_STEPS ? `Timeline: the ${MAX_STEPS} longest of ${steps.length} steps` : 'Timeline';
  return details(title, fence(chart, 'mermaid'));
}
