import { messageOf } from '../core/result.ts';

export type ModelErrorKind =
  | 'busy'
  | 'server'
  | 'network'
  | 'certificate'
  | 'key'
  | 'quota'
  | 'overflow'
  | 'no_tools'
  | 'stale_reasoning'
  | 'refusal'
  | 'too_long'
  | 'not_found'
  | 'request';

/** Why one attempt at a request failed. */
export class ModelError extends Error {
  readonly kind: ModelErrorKind;
  /** How long the server asked us to wait. */
  readonly wait_ms?: number;
  /** All that the server said, as JSON. */
  readonly body?: string;

  constructor(kind: ModelErrorKind, message: string, wait_ms?: number, body?: string) {
    super(message);
    this.kind = kind;
    this.wait_ms = wait_ms;
    this.body = body;
  }
}

const MAX_MESSAGE = 500;

/** Vendors agree on no codes, so these are matched against the whole error body. The first match wins. */
const PATTERNS: [ModelErrorKind, RegExp][] = [
  // Groq's code for a malformed tool call, which a retry usually fixes.
  ['server', /tool_use_failed/],
  ['quota', /insufficient_quota|spend_limit_reached|credit balance is too low|billing_error|API usage limits/],
  ['busy', /rate_limit_error|overloaded_error/],
  [
    'overflow',
    /context_length_exceeded|exceed_context_size|request_too_large|(prompt|input)( is)? too long|context.?(window|length).?exceeded|maximum (context|prompt) length|exceeds? (the )?(available )?context|input token count.*exceeds/i,
  ],
  [
    'no_tools',
    /(not|n't) support (tool|function)|(tools?|tool use|tool calling|function calling)\W{0,3}(is |are )?not (supported|enabled)|that support tool use|--jinja|--enable-auto-tool-choice/i,
  ],
  [
    'stale_reasoning',
    /bound to a different conversation|thinking.* cannot be modified|invalid .?signature.? in|invalid_encrypted_content|(corrupted|invalid) thought.signature|thought.signature is not valid|items are not persisted/i,
  ],
  ['refusal', /invalid_prompt|content_policy_violation|"code":"content_filter"/],
  ['key', /authentication_error|invalid_api_key|API key not valid|incorrect API key/i],
];

const BY_STATUS: Record<number, ModelErrorKind> = {
  401: 'key',
  402: 'quota',
  403: 'key',
  404: 'not_found',
  408: 'server',
  409: 'server',
  413: 'overflow',
  429: 'busy',
  503: 'busy',
  529: 'busy',
};

/** The statuses that the codes of errors inside a stream stand for. */
const STREAM_CODES: [status: number, code: RegExp][] = [
  [429, /rate_limit|too_many_requests|throttlingException|RESOURCE_EXHAUSTED/i],
  [503, /serviceUnavailableException|server_is_overloaded|slow_down/],
  [400, /"invalid_|validationException|INVALID_ARGUMENT/],
];

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** An error that the server reported: with a `status`, or without one when it came inside a 200. */
export function serverError(body: unknown, status?: number, headers?: Headers): ModelError {
  const { message, code } = unwrap(body);
  const text = JSON.stringify(body) ?? '';
  const effectiveStatus =
    status ??
    (/^[45]\d\d$/.test(String(code)) ? Number(code) : STREAM_CODES.find(([, sign]) => sign.test(text))?.[0]) ??
    500;
  const kind = PATTERNS.find(([, pattern]) => pattern.test(text))?.[0] ?? BY_STATUS[effectiveStatus];
  const detail = (typeof message === 'string' ? message : text).replace(/\s+/g, ' ').trim().slice(0, MAX_MESSAGE);
  const summary = `${status ? `HTTP ${status}` : 'an error in the reply'}${detail && `: ${detail}`}`;
  return new ModelError(
    kind ?? (effectiveStatus >= 500 ? 'server' : 'request'),
    summary,
    (headers && requestedWait(headers)) ?? waitInMessage(detail),
    text,
  );
}

/** Classifies what an SDK or a socket threw. */
export function toModelError(error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  if (error instanceof SyntaxError) return new ModelError('server', 'a reply that was not valid JSON');
  const { cause, error: body, code = '' } = Object(error) as { cause?: unknown; error?: unknown; code?: string };
  if (body) return serverError(body);
  if (cause instanceof Error) return toModelError(cause);
  const message = messageOf(error);
  const kind = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code) ? 'certificate' : 'network';
  return new ModelError(kind, message.includes(code) ? message : `${message} (${code})`.trim());
}

export const endedEarly = (): ModelError => new ModelError('server', 'a reply that ended before it was complete');

/** Errors come bare, under `error`, or in an array. */
function unwrap(body: unknown): { message?: unknown; code?: unknown } {
  if (Array.isArray(body)) return unwrap(body[0]);
  if (typeof body !== 'object' || body === null) return { message: body };
  if ('error_description' in body) return { message: body.error_description };
  return 'error' in body && body.error ? unwrap(body.error) : body;
}

function requestedWait(headers: Headers): number | undefined {
  const after = headers.get('retry-after') ?? '';
  const readings = [
    Number.parseFloat(headers.get('retry-after-ms') ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ];
  const wait = readings.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}

/** A stream has no headers left to send, so it says "Please try again in 1m2.5s". */
function waitInMessage(message: string): number | undefined {
  const phrase = /(?:try again|retry) (?:in|after) ((?:\d+(?:\.\d+)? ?(?:ms|[smh]))+)/i.exec(message)?.[1];
  const parts = phrase?.toLowerCase().matchAll(/([\d.]+) ?(ms|[smh])/g);
  return (
    parts &&
    Math.ceil([...parts].reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0))
  );
}
