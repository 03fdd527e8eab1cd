import * as z from 'zod';
import type { WebSearch } from '../../config/task.ts';
import type { ServiceRequest } from '../service.ts';

export const MAX_RESULTS = 8;

export interface Hit {
  url: string;
  title?: string | null | undefined;
  content?: string | null | undefined;
  description?: string | null | undefined;
}

interface Provider {
  base_url?: string;
  api_key_env?: string;
  request(base: string, query: string, key: string): ServiceRequest;
  answer: z.ZodType<Hit[]>;
}

const text = z.string().nullish();
const results = z
  .object({ results: z.array(z.object({ url: z.string(), title: text, content: text, description: text })) })
  .transform((answer) => answer.results);

export const PROVIDERS: Record<WebSearch['provider'], Provider> = {
  brave: {
    base_url: 'https://api.search.brave.com',
    api_key_env: 'BRAVE_API_KEY',
    request: (base, q, key) => ({
      url: `${base}/res/v1/web/search?${new URLSearchParams({ q, count: String(MAX_RESULTS) })}`,
      headers: { 'x-subscription-token': key },
    }),
    answer: z.object({ web: results.optional() }).transform(({ web }) => web ?? []),
  },
  tavily: {
    base_url: 'https://api.tavily.com',
    api_key_env: 'TAVILY_API_KEY',
    request: (base, query, key) => ({
      url: `${base}/search`,
      headers: { authorization: `Bearer ${key}` },
      json: { query, max_results: MAX_RESULTS, search_depth: 'basic' },
    }),
    answer: results,
  },
  searxng: {
    request: (base, q, key) => ({
      url: `${base}/search?${new URLSearchParams({ q, format: 'json' })}`,
      ...(key && { headers: { authorization: `Bearer ${key}` } }),
    }),
    answer: results,
  },
};
