import type { ProviderPreset } from './presets.ts';

/** A reply of any of the three APIs that came as one JSON document. */
interface WholeReply {
  choices?: { message?: object; finish_reason?: string }[];
  output?: unknown[];
  content?: unknown[];
  usage?: object;
}

function eventsOf(reply: WholeReply, wire: ProviderPreset['wire']): Record<string, unknown>[] | undefined {
  const { choices, output, content, usage } = reply;
  if (wire === 'responses')
    return Array.isArray(output) ? [{ type: 'response.completed', response: reply }] : undefined;
  if (wire === 'chat') {
    const choice = choices?.[0];
    return (
      choice?.message && [
        { usage, choices: [{ delta: choice.message, finish_reason: choice.finish_reason ?? 'stop' }] },
      ]
    );
  }
  if (!Array.isArray(content)) return undefined;
  const blocks = content.map((content_block, index) => ({ type: 'content_block_start', index, content_block }));
  return [...blocks, { type: 'message_delta', delta: reply, usage }, { type: 'message_stop' }];
}

/** Some gateways ignore `stream: true`. This gives their reply as the event stream that was asked for. */
export const asEventStream = (reply: unknown, wire: ProviderPreset['wire']): string | undefined =>
  eventsOf(Object(reply), wire)
    ?.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
    .join('');
