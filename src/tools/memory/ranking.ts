import MiniSearch from 'minisearch';
import type { Chunk } from './chunks.ts';

/** The BM25 score at which words count for half as much as identical meaning. One chance word scores far less. */
const STRONG_WORDS = 30;

/** They match nearly every chunk, which costs time and says nothing. */
const STOP_WORDS = new Set(
  'a an and are as at be by do does for from how i if in is it of on or that the this to was what when with'.split(' '),
);

export interface Found {
  chunk: Chunk;
  bm25?: number;
  /** The cosine between the query and the chunk. */
  similarity?: number;
}

export interface Index {
  chunks: Map<string, Chunk>;
  add(chunk: Chunk): void;
  /** The best first. With the query's embedding, meaning counts as well as words. */
  rank(query: string, embedding?: Chunk['embedding']): Found[];
}

export function createIndex(): Index {
  const chunks = new Map<string, Chunk>();
  const words = new MiniSearch<Chunk>({
    fields: ['text'],
    tokenize: (text) => text.toLowerCase().match(/\p{Script=Han}|[^\P{L}\p{Script=Han}]+|\p{N}+/gu) ?? [],
    processTerm: (term) => (STOP_WORDS.has(term) ? null : term),
    searchOptions: { prefix: (term) => term.length > 3 },
  });

  const rank: Index['rank'] = (query, embedding) => {
    const scores = new Map(words.search(query).map(({ id, score }) => [id, score]));
    const found = Array.from(chunks.values(), (chunk) => {
      const [bm25, similarity] = [scores.get(chunk.id), cosine(chunk.embedding, embedding)];
      return { chunk, bm25, similarity, score: (similarity ?? 0) + (bm25 ? bm25 / (bm25 + STRONG_WORDS) : 0) };
    });
    return found.filter(({ bm25, similarity }) => (bm25 ?? similarity) !== undefined).sort((a, b) => b.score - a.score);
  };

  return {
    chunks,
    add(chunk) {
      if (!chunks.has(chunk.id)) words.add(chunk);
      chunks.set(chunk.id, chunk);
    },
    rank,
  };
}

/** Undefined unless both come from one model. */
function cosine(one: Chunk['embedding'], other: Chunk['embedding']): number | undefined {
  if (!one || one.model !== other?.model || one.vector.length !== other.vector.length) return undefined;
  const [a, b] = [one.vector, other.vector];
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}
