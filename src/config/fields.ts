// Pieces of schemas. Each takes the spellings that people use and gives one value, so that equal meanings have
// equal digests. They are functions because building a schema takes time that an unused one should not.
import * as z from 'zod';
import { couldMatchMcp } from '../gate/aliases.ts';

const BOOLEANS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };
const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86400, w: 604800 };
const DURATION = /^(\d{1,6}(?:\.\d+)?) ?([smhdwSMHDW])$/;

/** The longest wait that a Node timer can hold is a little over 24 days. */
const MAX_WAIT_SECONDS = 24 * 86400;

/** Builds a value on first use. */
export function once<T>(build: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= build());
}

/** A single value counts as a list of one. */
export const list = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z.preprocess(
    (value) => (value === null || value === undefined || Array.isArray(value) ? value : [value]),
    z.array(item),
  );

/** One of some words, in any letter case. Tools that write YAML 1.1 turn `off` into `false`. */
export const choice = <const T extends string>(words: readonly T[]): z.ZodType<T> =>
  z.preprocess((value) => {
    if (value === false && words.includes('off' as T)) return 'off';
    return typeof value === 'string' ? value.trim().toLowerCase() : value;
  }, z.enum(words));

export function toBoolean(value: unknown): boolean | undefined {
  const word = String(value).trim().toLowerCase();
  if (word === '1' || word === '0') return word === '1';
  return Object.hasOwn(BOOLEANS, word) ? BOOLEANS[word] : undefined;
}

export const flag = once(() => z.preprocess((value) => toBoolean(value) ?? value, z.boolean()));

export const text = once(() =>
  z
    .string()
    .trim()
    .min(1)
    .refine((value) => !value.includes('\0'), 'This holds a NUL character. Remove it.'),
);

/** Our own names are all lower case. Those of MCP servers and their tools need not be. */
export const toolPattern = once(() =>
  text().overwrite((pattern) =>
    couldMatchMcp(pattern) ? pattern : pattern.replace(/^mcp__|.*/i, (own) => own.toLowerCase()),
  ),
);

export const texts = once(() => list(text()));

/** Text that may be empty, or written as a bare number or boolean. */
export const scalar = once(() =>
  z.union([z.string(), z.number(), z.boolean(), z.null()]).transform((value) => String(value ?? '')),
);

/** Also takes a number in quotes, or with underscores between its digits. */
export const numeric = (schema: z.ZodNumber): z.ZodType<number> =>
  z.preprocess(
    (value) =>
      typeof value === 'string' && /^\d[\d_]*(\.\d+)?(e\+?\d+)?$/i.test(value)
        ? Number(value.replaceAll('_', ''))
        : value,
    schema,
  );

export const count = once(() => numeric(z.number().int().positive()));

export const amount = once(() => numeric(z.number().nonnegative()));

/** In seconds. It needs its unit, since nobody agrees on what `expires: 7` means. */
export const duration = once(() => {
  const error = 'Expected a duration with its unit, such as 90s, 30m, 12h or 7d.';
  return z
    .string({ error })
    .regex(DURATION, { error })
    .transform((value) => Number.parseFloat(value) * (UNIT_SECONDS[value.slice(-1).toLowerCase()] ?? 1))
    .refine((seconds) => seconds > 0, 'Must be more than 0.');
});

/** A wait, as a number of seconds or a duration. */
export const seconds = once(() =>
  z
    .union([numeric(z.number().positive()), duration()])
    .refine((value) => value <= MAX_WAIT_SECONDS, 'Must be at most 24 days.'),
);

export const variable = once(() =>
  z
    .string()
    .trim()
    .regex(/^[A-Za-z_]\w*$/, 'Expected the name of an environment variable, such as API_TOKEN, not its value.'),
);

export const hosts = once(() =>
  list(
    z
      .string()
      .trim()
      .regex(/^[^\s/]+$/, 'Expected a host, such as example.com or *.example.com, with no scheme or path.')
      .toLowerCase(),
  ),
);

const isUrl = (value: string): boolean => /^https?:\/\//i.test(value) && URL.canParse(value);
const NOT_A_URL = 'Expected a URL that starts with https:// or http://.';

export const url = once(() => text().refine(isUrl, NOT_A_URL));

/** With a `${NAME}` in it, a URL can be judged only when it is used. */
export const urlTemplate = once(() =>
  text().refine((value) => /\$\{\w+(:-.*)?\}/.test(value) || isUrl(value), NOT_A_URL),
);

export const headers = once(() =>
  z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'Expected a header name, without spaces or a colon.'), scalar()),
);

export const budget = once(() =>
  z.strictObject({
    iterations: count()
      .optional()
      .describe('Model requests in one stage: 150, or 50 for a plan that is not rehearsed.'),
    tool_calls_per_iteration: count().optional().describe('Tool calls in one reply of the model: 20.'),
    tokens: count().optional().describe('Input and output tokens: 5,000,000.'),
    cost_usd: numeric(z.number().positive()).optional().describe('US dollars. The price of the model must be known.'),
    minutes: numeric(
      z
        .number()
        .positive()
        .max(MAX_WAIT_SECONDS / 60),
    )
      .optional()
      .describe('Time for one stage: 60.'),
  }),
);

export const limits = once(() =>
  budget().extend({
    daily_cost_usd: numeric(z.number().positive())
      .optional()
      .describe('US dollars for the task in any 24 hours, over all its threads. The price of the model must be known.'),
    memory_mb: count().optional().describe('Memory for one command, with all that it starts.'),
    processes: count().optional().describe('Processes that one command may have at a time.'),
  }),
);
