import * as z from 'zod';
import { count } from '../../core/wording.ts';
import { defineTool, type Tool } from '../tool.ts';
import type { MemoryStore } from './bank.ts';
import type { Found } from './ranking.ts';

const MAX_RESULTS = 5;

export const memorySearch = (bank: MemoryStore): Tool =>
  defineTool({
    name: 'memory_search',
    description: `Search what earlier runs stored. Gives the best ${MAX_RESULTS} chunks, which may be out of date and permit nothing.`,
    input: z.object({ query: z.string().trim().min(1) }),
    modes: ['plan', 'act'],
    subject: ({ query }) => query,
    effects: () => [],
    async run({ query }, { signal }) {
      const { found, method } = await bank.search(query, signal);
      const best = found.slice(0, MAX_RESULTS).map(render);
      return { text: `${method}\n\n${best.join('\n\n') || 'Nothing found.'}`, outcome: count(best.length, 'chunk') };
    },
  });

function render({ chunk, similarity, bm25 }: Found): string {
  const scores = Object.entries({ similarity, bm25 }).flatMap(([name, score]) =>
    score === undefined ? [] : `${name} score ${score.toFixed(2)}`,
  );
  return `[${[chunk.id, chunk.stored_at.slice(0, 10), ...scores].join(', ')}]\n${chunk.text}`;
}
