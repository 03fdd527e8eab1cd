import { messageOf } from '../../core/result.ts';
import type { Emit } from '../../events/event.ts';
import { type Chunk, chunksOf, readChunk, storedIds, writeChunk } from './chunks.ts';
import type { Embedder } from './embeddings.ts';
import { createIndex, type Found } from './ranking.ts';
import { addGist } from './summary.ts';

/** Chunks from before the endpoint was set, or from another model, are embedded this many a call. */
const CATCH_UP = 128;

/** `method` says what was used, and why not more. */
export interface MemoryStore {
  store(content: string, signal: AbortSignal): Promise<{ ids: string[]; method: string }>;
  search(query: string, signal: AbortSignal): Promise<{ found: Found[]; method: string }>;
}

export function openBank(dir: string, embedder: Embedder | undefined, emit: Emit): MemoryStore {
  const index = createIndex();
  const tried = new Set<string>();
  /** A search is a read, so the vectors that it computes reach the disk with the next store. */
  const unsaved = new Set<Chunk>();

  /** Also picks up what another run has stored since the last call. */
  function load(): void {
    for (const id of storedIds(dir).filter((id) => !tried.has(id))) {
      tried.add(id);
      const chunk = readChunk(dir, id);
      if (chunk) index.add(chunk);
      else emit({ type: 'warning', message: `Memory chunk ${id} in ${dir} cannot be read. Fix or delete it.` });
    }
  }

  /** Embeds the texts, and with them some chunks that lack a vector. Returns why not, if it fails. */
  async function embed(wanted: Pick<Chunk, 'text' | 'embedding'>[], signal: AbortSignal): Promise<string | undefined> {
    if (!embedder) return 'No embeddings endpoint is set.';
    const behind = [...index.chunks.values()]
      .filter(({ embedding }) => embedding?.model !== embedder.model)
      .slice(0, CATCH_UP);
    const all = [...wanted, ...behind];
    try {
      const vectors = await embedder.embed(
        all.map(({ text }) => text),
        signal,
      );
      for (const [at, item] of all.entries())
        item.embedding = { model: embedder.model, vector: vectors[at] as Float32Array };
      for (const chunk of behind) unsaved.add(chunk);
      return undefined;
    } catch (error) {
      signal.throwIfAborted();
      emit({ type: 'warning', message: `${messageOf(error)} Memory goes by keywords. Check memory.embeddings.` });
      return messageOf(error);
    }
  }

  return {
    async store(content, signal) {
      load();
      const chunks = chunksOf(content);
      const fresh = chunks.filter(({ id }) => !index.chunks.has(id));
      const problem = await embed(fresh, signal);
      for (const chunk of [...fresh, ...unsaved]) writeChunk(dir, chunk);
      unsaved.clear();
      if (fresh[0]) addGist(dir, fresh[0]);
      const method = problem ? `Not embedded. ${problem}` : `Embedded with ${embedder?.model}.`;
      return { ids: chunks.map(({ id }) => id), method };
    },
    async search(text, signal) {
      load();
      const query: Pick<Chunk, 'text' | 'embedding'> = { text };
      const problem = await embed([query], signal);
      const method = problem ? `Searched by BM25. ${problem}` : `Searched by vector (${embedder?.model}) and BM25.`;
      return { found: index.rank(text, query.embedding), method };
    },
  };
}
