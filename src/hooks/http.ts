import { expandEnv } from '../config/env.ts';
import type { Hook } from '../config/task.ts';
import { messageOf } from '../core/result.ts';
import { deadline } from '../net/deadline.ts';
import { createFetch } from '../net/fetch.ts';
import type { Env } from '../os/env.ts';
import type { HookAttempt, HookTransport, Send } from './attempt.ts';
import type { Payload } from './payload.ts';
import { webhookHeaders } from './sign.ts';
import { slackBody } from './slack.ts';

export type HttpHook = Extract<Hook, { type: 'http' }>;

interface HookEndpoint {
  url: URL;
  headers: Headers;
  secret?: string;
}

const MAX_ANSWER_BYTES = 65_536;

export const bodyOf = (hook: HttpHook, payload: Payload): object =>
  hook.format === 'slack' ? slackBody(payload) : payload;

/** Throws what is wrong, in words of its own: the platform's messages would quote the URL or the header. */
function endpointOf(hook: HttpHook, env: Env): HookEndpoint {
  const address = expandEnv(hook.url, env).trim();
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error('its url is not an http or https URL');
  if (url.username || url.password) throw new Error('its url holds credentials, which belong in a header');

  const headers = new Headers({ 'content-type': 'application/json', 'user-agent': 'gated-runner' });
  for (const [name, template] of Object.entries(hook.headers)) {
    const value = expandEnv(template, env).trim();
    if (/[^\t -~]/.test(value)) throw new Error(`its ${name} header holds a character that HTTP does not allow`);
    headers.set(name, value);
  }

  const secret = hook.secret_env && env[hook.secret_env];
  if (hook.secret_env && !secret) throw new Error(`${hook.secret_env} is not set, so it cannot be signed`);
  return { url, headers, secret };
}

async function readAnswer(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_ANSWER_BYTES) throw new Error('its answer is too long');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString().trim();
}

/** Any decision but `allow` refuses, so that a misspelt one fails closed, as broken JSON does by throwing. */
function vetoIn(answer: string): string | undefined {
  if (answer.startsWith('<')) throw new Error('it answered with a web page, such as a login form');
  const { decision = 'allow', reason } = answer.startsWith('{') ? JSON.parse(answer) : { reason: undefined };
  if (decision === 'allow') return undefined;
  return typeof reason === 'string' && reason ? reason : 'it gave no reason';
}

async function attemptOf(response: Response, blocking: boolean): Promise<HookAttempt> {
  const { ok, status: http_status } = response;
  if (ok && blocking) return { http_status, veto: vetoIn(await readAnswer(response)) };
  response.body?.cancel().catch(() => {});
  if (ok) return { http_status };
  const transient = http_status >= 500 || http_status === 408 || http_status === 429;
  const retry_ms = transient ? Number(response.headers.get('retry-after')) * 1000 || 0 : undefined;
  return { http_status, error: `HTTP ${http_status}`, retry_ms };
}

/** `fetch` says only "fetch failed", and keeps the reason in the cause. */
function causeOf(error: unknown): string {
  const cause = (error as Error).cause as NodeJS.ErrnoException | undefined;
  return cause?.message || cause?.code || messageOf(error);
}

function post(hook: HttpHook, { url, headers, secret }: HookEndpoint, fetcher: typeof fetch): Send {
  return async ({ id, payload }, stop) => {
    const body = JSON.stringify(bodyOf(hook, payload));
    const timeout = deadline(hook.timeout);
    try {
      const response = await fetcher(url.href, {
        method: 'POST',
        headers: { ...Object.fromEntries(headers), ...webhookHeaders(id, body, secret) },
        body,
        redirect: 'manual',
        signal: AbortSignal.any([stop, timeout]),
      });
      return await attemptOf(response, hook.blocking);
    } catch (error) {
      return { error: causeOf(timeout.aborted ? timeout.reason : error), retry_ms: 0 };
    }
  };
}

/** A hook that is set up wrongly fails each delivery. It does not stop the run: a job may well lack its variables. */
export function httpTransport(hook: HttpHook, env: Env): HookTransport {
  try {
    const endpoint = endpointOf(hook, env);
    return { url: endpoint.url.origin, send: post(hook, endpoint, createFetch(env)) };
  } catch (error) {
    return { url: '', send: async () => ({ error: messageOf(error) }) };
  }
}
