import * as z from 'zod';

/** A schema for every key of `Value`, so that a key added to the type cannot be forgotten here. */
export type Shape<Value> = { [Key in keyof Required<Value>]: z.ZodType<Value[Key]> };

/** A stored record. It refuses unknown keys, so what was read can never pass for another kind of value. */
export const record = <Value>(shape: Shape<Value>): z.ZodType<Value> =>
  z.strictObject(shape as z.ZodRawShape) as z.ZodType<Value>;

export const strings = z.array(z.string());

/** The value itself, with its keys in their stored order, if it fits. The schema must add no defaults. */
export const fits = <Value>(schema: z.ZodType<Value>, value: unknown): value is Value =>
  schema.safeParse(value, { jitless: true }).success;
