import * as z from 'zod';

/** Accepts the slips that models make and whose meaning is plain, since a refusal would cost a whole turn. */
export function lenient<Input>(schema: z.ZodType<Input>): z.ZodType<Input> {
  if (!(schema instanceof z.ZodObject)) return schema;
  const fields = new Map<string, z.ZodType>(Object.entries(schema.shape));
  return z.preprocess((input) => {
    if (typeof input !== 'object' || input === null || Array.isArray(input)) return input;
    return Object.fromEntries(Object.entries(input).map(([key, value]) => [key, fix(value, fields.get(key))]));
  }, schema) as z.ZodType<Input>;
}

function fix(value: unknown, field: z.ZodType | undefined): unknown {
  if (!field || field.safeParse(value).success) return value;
  const meant = readingsOf(value).filter((reading) => field.safeParse(reading).success);
  return meant.length > 0 ? meant[0] : value;
}

/** Null for "not given", JSON in a string, one item for a list. */
function readingsOf(value: unknown): unknown[] {
  if (value === null || value === '') return [undefined];
  if (typeof value !== 'string') return [];
  try {
    return [JSON.parse(value), [value]];
  } catch {
    return [[value]];
  }
}
