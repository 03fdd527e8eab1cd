import type * as z from 'zod';
import { invalid, messageOf, StageError } from '../core/result.ts';
import { deadline } from '../net/deadline.ts';
import { createFetch } from '../net/fetch.ts';
import type { Env } from '../os/env.ts';

const TIMEOUT_SECONDS = 30;

export interface ServiceRequest {
  url: string;
  headers?: Record<string, string>;
  /** With this, it is a POST. */
  json?: unknown;
}

export type AskService = <T>(request: ServiceRequest, answer: z.ZodType<T>, signal: AbortSignal) => Promise<T>;

/** A JSON API that the task names. Being the owner's configuration, it is exempt from the URL policy. */
export function openService(name: string, env: Env): AskService {
  const fetch = createFetch(env);
  return async ({ url, headers, json }, answer, signal) => {
    const response = await fetch(url, {
      headers: {
        accept: 'application/json',
        ...(json !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      ...(json !== undefined && { method: 'POST', body: JSON.stringify(json) }),
      // A redirect would carry the key to another host.
      redirect: 'manual',
      signal: AbortSignal.any([signal, deadline(TIMEOUT_SECONDS)]),
    }).catch((error: Error) => {
      throw new Error(`${name} could not be reached: ${messageOf(error.cause ?? error)}.`);
    });
    const body: unknown = await response.json().catch(() => undefined);
    if (!response.ok) throw new Error(`${name} answered HTTP ${response.status}.`);
    const parsed = answer.safeParse(body);
    if (!parsed.success) throw new Error(`${name} gave an answer in an unknown format.`);
    return parsed.data;
  };
}

/** A missing key stops the run before any model call. */
export function keyOf(variable: string, setting: string, env: Env): string {
  const key = env[variable]?.trim();
  if (!key) throw new StageError(invalid(`${setting} needs a key, but ${variable} is not set. Set it for this step.`));
  return key;
}
