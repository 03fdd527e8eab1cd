import { OpenAI } from 'openai/client';
import type { Endpoint } from './endpoint.ts';
import { type Link, SDK_OPTIONS, type Tokens } from './wire.ts';

/**
 * Leaves the headers to the link. The first use of the global `Headers` makes Node load all of `fetch`,
 * which would be a quarter of the time to a run's first request.
 */
class Client extends OpenAI {
  override async buildRequest({ path, body }: { path: string; body?: unknown }): ReturnType<OpenAI['buildRequest']> {
    const req = { body: JSON.stringify(body) } as RequestInit & { headers: Headers };
    return { req, url: this.buildURL(path, undefined), timeout: this.timeout };
  }
}

export const clientFor = ({ url }: Endpoint, link: Link): OpenAI =>
  new Client({ ...SDK_OPTIONS, baseURL: url.href, fetch: link });

interface Counts {
  input: number | undefined;
  output: number | undefined;
  total: number | undefined;
  details: { cached_tokens?: number; cache_write_tokens?: number } | undefined;
}

/** In both of OpenAI's formats, cached tokens are part of the input. */
export function tokensOf({ input, output, total, details }: Counts): Tokens | undefined {
  if (!input) return undefined;
  return {
    input_tokens: input,
    // Gemini and xAI bill reasoning as output, but count it only in the total.
    output_tokens: Math.max(output ?? 0, (total ?? 0) - input),
    cache_read_tokens: details?.cached_tokens ?? 0,
    cache_write_tokens: details?.cache_write_tokens ?? 0,
  };
}
