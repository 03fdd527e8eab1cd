import path from 'node:path';
import * as z from 'zod';
import { invalid, StageError } from '../core/result.ts';
import { amount, choice, count, headers, once, text, url, variable } from './fields.ts';
import { type ModelSpec, type Models, PROVIDERS } from './task.ts';

const spec = once((): z.ZodType<ModelSpec> => {
  const provider = choice(PROVIDERS);
  const short = z
    .string()
    .regex(/^[^/]+\/.+$/, 'Expected provider/name, such as anthropic/claude-sonnet-5-5.')
    .transform((value) => ({ provider: value.split('/', 1)[0], name: value.slice(value.indexOf('/') + 1) }));
  const price = z.lazy(() =>
    z.strictObject({
      input: amount(),
      output: amount(),
      cache_read: amount().optional(),
      cache_write: amount().optional(),
    }),
  );
  const full = z.strictObject({
    provider,
    name: text().describe("The provider's name for the model. For replay, a path from the task file."),
    base_url: url()
      .optional()
      .describe("The API's address, in place of the provider's own. It may hold no password or query."),
    api_key_env: variable().optional().describe('The variable that holds the key.'),
    headers: z.lazy(headers).optional().describe('Sent with each request. Values may hold ${NAME}.'),
    effort: text().toLowerCase().optional().describe('Reasoning effort, such as low, medium or high.'),
    context_window: count().optional().describe('In tokens.'),
    max_output_tokens: count().optional().describe('For one reply, with its reasoning.'),
    price: price.optional().describe('US dollars for a million tokens.'),
  });
  return z.union([(short as z.ZodType).pipe(full), full]).meta({ id: 'model' });
});

/** `provider/name`, the same as keys with more settings, or one of those for each mode. */
export const models = once(
  (): z.ZodType<Models> =>
    z.union([
      spec().transform((model) => ({ plan: model, act: model })),
      z.lazy(() => z.strictObject({ plan: spec(), act: spec() })),
    ]),
);

/** Makes the paths of replays absolute. */
export function resolveModels({ plan, act }: Models, from: string): Models {
  const resolve = (model: ModelSpec): ModelSpec =>
    model.provider === 'replay' ? { ...model, name: path.resolve(from, model.name) } : model;
  return { plan: resolve(plan), act: resolve(act) };
}

export async function readModelFlag(value: string, cwd: string): Promise<Models> {
  const result = models().safeParse(value, { jitless: true });
  if (result.success) return resolveModels(result.data, cwd);
  const { advise, problemsOf } = await import('./problems.ts');
  throw new StageError(invalid(`--model: ${problemsOf(models(), value).map(advise).join(' ')}`));
}
