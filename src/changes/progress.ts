import { clip } from '../core/wording.ts';
import type { RunEvent } from '../events/event.ts';

const NOTE_LINES = 25;

/** An act's own events. The same session may have planned before it. */
export const sinceClaim = (events: readonly RunEvent[]): RunEvent[] =>
  events.slice(
    Math.max(
      0,
      events.findLastIndex((event) => event.type === 'approval'),
    ),
  );

/** What has been done, from the record rather than from the model, so that it exists however the run ended. */
export function progressNote(events: readonly RunEvent[], earlier = ''): string {
  const done = sinceClaim(events).flatMap((event) => {
    if (event.type === 'check') return `- check ${clip(event.command, 120)}: exit ${event.exit_code}`;
    if (event.type !== 'tool_result' || event.operation === 'get') return [];
    return `- ${event.tool_id} ${clip(event.subject, 120)}: ${clip(event.outcome, 60)}`;
  });
  const lines = [...earlier.split('\n'), ...done.map((line) => line.replaceAll('\n', ' '))];
  return lines.filter(Boolean).slice(-NOTE_LINES).join('\n');
}
