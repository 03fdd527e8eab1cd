import * as z from 'zod';
import type { Memory } from '../../config/task.ts';
import type { Env } from '../../os/env.ts';
import { keyOf, openService } from '../service.ts';

/** The smallest limit among the common servers. */
const BATCH = 32;

export interface Embedder {
  model: string;
  /** One vector of length 1 for each text. */
  embed(texts: string[], signal: AbortSignal): Promise<Float32Array[]>;
}

export function openEmbedder({ base_url, name, api_key_env }: NonNullable<Memory['embeddings']>, env: Env): Embedder {
  const url = `${base_url.replace(/\/+$/, '')}/embeddings`;
  const headers: Record<string, string> = api_key_env
    ? { authorization: `Bearer ${keyOf(api_key_env, 'memory.embeddings', env)}` }
    : {};
  const ask = openService('The embeddings endpoint', env);
  const item = z.object({ index: z.number().default(0), embedding: z.array(z.number()).min(1) });

  async function embed(texts: string[], signal: AbortSignal): Promise<Float32Array[]> {
    const vectors: Float32Array[] = [];
    for (let at = 0; at < texts.length; at += BATCH) {
      const input = texts.slice(at, at + BATCH);
      const answer = z.object({ data: z.array(item).length(input.length) });
      const { data } = await ask(
        { url, headers, json: { model: name, input, encoding_format: 'float' } },
        answer,
        signal,
      );
      vectors.push(...data.sort((a, b) => a.index - b.index).map(({ embedding }) => normalised(embedding)));
    }
    return vectors;
  }
  return { model: name, embed };
}

function normalised(values: number[]): Float32Array {
  const length = Math.hypot(...values) || 1;
  return Float32Array.from(values, (value) => value / length);
}
