import { parseOrNothing } from '../../config/json.ts';
import { CHARACTERS_PER_TOKEN, type TokenCounts } from '../adapter.ts';
import { type ModelError, serverError } from '../error.ts';
import { anthropicTokens } from '../tokens.ts';
import { anthropicUsage, type LooseJson } from './apis.ts';
import type { ScreenedRequest } from './screen.ts';

/** The fields in which the APIs send what the model writes. */
const WRITTEN = /^(text|content|delta|thinking|reasoning(_content)?|partial_json|arguments|input)$/;

function eventsIn(reply: string): LooseJson[] {
  const documents = /^\s*[{[]/.test(reply) ? [reply] : (reply.match(/(?<=^data:).*/gm) ?? []);
  return documents.flatMap((text) => parseOrNothing(text) ?? []).map(Object);
}

function writtenLength(value: unknown, key = ''): number {
  if (typeof value === 'string') return WRITTEN.test(key) ? value.length : 0;
  if (key === 'args') return JSON.stringify(value).length;
  return Object.entries(Object(value)).reduce((sum, [name, inner]) => sum + writtenLength(inner, name), 0);
}

/** For a server that does not count, and for a reply that was cut off: hanging up early must not be free. */
function estimate({ body }: ScreenedRequest, events: LooseJson[]): TokenCounts {
  const tokens = (characters: number): number => Math.ceil(characters / CHARACTERS_PER_TOKEN);
  const early = anthropicTokens(anthropicUsage(events));
  const input_tokens = early.input_tokens || tokens(JSON.stringify(body).length);
  return { ...early, input_tokens, output_tokens: tokens(writtenLength(events)) };
}

/** Whether an event is an error inside a 200, in the form of any of the APIs. */
function isFailure({ type, error, response, choices }: LooseJson): boolean {
  return Boolean(error || response?.error || type === 'error' || choices?.[0]?.finish_reason === 'error');
}

/** What a reply cost, what the model said and whether it failed, from as much of it as arrived. */
export function readReply(
  request: ScreenedRequest,
  reply: string,
): { tokens: TokenCounts; text: string; error?: ModelError } {
  const events = eventsIn(reply);
  const counted = request.api.tokens(events);
  const usable = counted?.input_tokens && Object.values(counted).every((one) => Number.isFinite(one) && one >= 0);
  const said = events.flatMap(request.api.text).filter((part) => typeof part === 'string');
  const failure = events.find(isFailure);
  const error = failure && serverError(failure.response?.error ?? failure);
  return { tokens: usable ? counted : estimate(request, events), text: said.join(''), error };
}
