import * as z from 'zod';
import type { WebSearch } from '../../config/task.ts';
import { invalid, StageError } from '../../core/result.ts';
import { clip, count } from '../../core/wording.ts';
import { keyOf, openService } from '../service.ts';
import { defineTool, type Tool, type ToolSetup } from '../tool.ts';
import { MAX_RESULTS, PROVIDERS } from './providers.ts';

const MAX_QUERY_CHARS = 400;
const MAX_SNIPPET_CHARS = 800;

export function webSearch(settings: WebSearch, { env, redactor }: ToolSetup): Tool {
  const provider = PROVIDERS[settings.provider];
  const base = (settings.base_url ?? provider.base_url)?.replace(/\/+$/, '');
  if (!base) throw new StageError(invalid(`${settings.provider} has no default address. Set web_search.base_url.`));
  const variable = settings.api_key_env ?? provider.api_key_env;
  const key = variable ? keyOf(variable, 'web_search', env) : '';
  const ask = openService(`The search provider (${settings.provider})`, env);

  return defineTool({
    name: 'web_search',
    description: `Search the web. Gives up to ${MAX_RESULTS} titles, URLs and snippets; read one with web_fetch.`,
    input: z.object({ query: z.string().min(1).max(MAX_QUERY_CHARS) }),
    modes: ['plan', 'act'],
    subject: ({ query }) => query,
    effects: () => [{ kind: 'reach' }],
    async run({ query }, { signal }) {
      const hits = await ask(provider.request(base, query, key), provider.answer, signal);
      const { htmlText } = await import('./readable.ts');
      const short = (text: string): string => clip(redactor.text(text), MAX_SNIPPET_CHARS);
      const entries = hits.slice(0, MAX_RESULTS).map(({ title, url, content, description }) =>
        // Only Brave's `description` is HTML.
        [title ?? '', url, content ?? htmlText(description ?? '')].map(short).join('\n'),
      );
      return { text: entries.join('\n\n') || 'No results.', outcome: count(entries.length, 'result') };
    },
  });
}
