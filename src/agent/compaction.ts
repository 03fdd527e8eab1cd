import type { Message } from '../model/model.ts';

/** A cautious figure: code has fewer characters to a token than English. */
const CHARS_PER_TOKEN = 3;
const ENTRY_CHARS = 1500;

const shorten = (text: string, most: number): string =>
  text.length <= most ? text : `${text.slice(0, most / 2)}\n[…]\n${text.slice(-most / 2)}`;

function entriesOf(message: Message): string[] {
  if (message.role === 'user') return [`runner: ${message.text}`];
  if (message.role === 'tool') return message.answers.map((answer) => `result: ${answer.text}`);
  const calls = message.calls.map((call) => `call: ${call.name} ${call.arguments}`);
  return message.text ? [`agent: ${message.text}`, ...calls] : calls;
}

export const estimateTokens = (message: Message): number => entriesOf(message).join().length / CHARS_PER_TOKEN;

/**
 * The conversation as plain text that fills at most half the window. The summary is asked for in a request of its
 * own, because after an overflow the conversation itself can no longer be sent.
 */
export function logOf(messages: readonly Message[], window: number): string {
  const entries = messages.flatMap(entriesOf).map((entry) => shorten(entry, ENTRY_CHARS));
  return shorten(entries.join('\n'), (window / 2) * CHARS_PER_TOKEN);
}
