import * as z from 'zod';
import { clip, count } from '../../core/wording.ts';
import type { Redactor } from '../../events/redact.ts';
import { defineTool, type Tool } from '../tool.ts';
import type { MemoryStore } from './bank.ts';

const MAX_CHARS = 20_000;
const SUBJECT_CHARS = 80;

export const memoryStore = (bank: MemoryStore, redactor: Redactor): Tool =>
  defineTool({
    name: 'memory_store',
    description: 'Keep a fact that later runs will need and could not easily find. Put its gist in the first sentence.',
    input: z.object({ content: z.string().trim().min(1).max(MAX_CHARS) }),
    modes: ['act'],
    subject: ({ content }) => clip(redactor.text(content), SUBJECT_CHARS),
    effects: () => [{ kind: 'remember' }],
    async run({ content }, { signal }) {
      const { ids, method } = await bank.store(redactor.text(content), signal);
      return { text: `Stored as ${ids.join(', ')}. ${method}`, outcome: count(ids.length, 'chunk') };
    },
  });
