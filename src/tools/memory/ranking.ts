import MiniSearch from 'minisearch';
import type { Chunk } from './chunks.ts';

/** How many of each method's best take part, and the usual constant of reciprocal rank fusion. */
const CANDIDATES = 50;
const FUSION = 60;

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
  /** The best first. With the query's embedding, the two methods' ranks are fused. */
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

  const byWords = (query: string): Found[] =>
    words
      .search(query)
      .slice(0, CANDIDATES)
      .map(({ id, score }) => ({ chunk: chunks.get(id) as Chunk, bm25: score }));

  const byMeaning = ({ model, vector }: NonNullable<Chunk['embedding']>): Found[] =>
    [...chunks.values()]
      .flatMap((chunk) =>
        chunk.embedding?.model === model && chunk.embedding.vector.length === vector.length
          ? { chunk, similarity: dot(chunk.embedding.vector, vector) }
          : [],
      )
      .sort((a, b) => b.similarity - a.similarity)
      .slice(0, CANDIDATES);

  return {
    chunks,
    add(chunk) {
      if (!chunks.has(chunk.id)) words.add(chunk);
      chunks.set(chunk.id, chunk);
    },
    rank: (query, embedding) => fuse([embedding ? byMeaning(embedding) : [], byWords(query)]),
  };
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

function fuse(rankings: Found[][]): Found[] {
  const fused = new Map<Chunk, Found & { score: number }>();
  for (const [rank, found] of rankings.flatMap((ranking) => [...ranking.entries()])) {
    const earlier = fused.get(found.chunk);
    fused.set(found.chunk, { ...earlier, ...found, score: (earlier?.score ?? 0) + 1 / (FUSION + rank) });
  }
  return [...fused.values()].sort((a, b) => b.score - a.score);
}
