import * as z from 'zod';

type JsonSchema = Record<string, unknown>;

const MAX_DEPTH = 8;

const objectSchema = z.looseObject({
  type: z
    .union([z.string(), z.array(z.string())])
    .refine((type) => [type].flat().includes('object'))
    .nullish(),
  properties: z.record(z.string(), z.unknown()).nullish(),
  required: z.array(z.string()).catch([]),
  $ref: z.string().optional(),
  oneOf: z.array(z.unknown()).optional(),
  anyOf: z.array(z.unknown()).optional(),
  allOf: z.array(z.unknown()).optional(),
});

interface FlatSchema extends JsonSchema {
  properties: JsonSchema;
  required: string[];
}

/**
 * A tool's input schema as the model APIs take it: one object, with no `oneOf`, `anyOf`, `allOf` or `$ref` at its root.
 * It may allow more than the original, which the server still enforces. Undefined if the input is not an object.
 */
export function toObjectSchema(schema: unknown): JsonSchema | undefined {
  const flat = flatten(schema ?? {}, schema, 0);
  if (!flat) return undefined;
  const { required, ...rest } = flat;
  return { ...rest, type: 'object', ...(required.length > 0 && { required }) };
}

function flatten(schema: unknown, root: unknown, depth: number): FlatSchema | undefined {
  const { data } = objectSchema.safeParse(schema);
  if (!data || depth > MAX_DEPTH) return undefined;
  const { oneOf = [], anyOf = [], allOf = [], $ref, properties, required, ...rest } = data;
  const flattenAll = (schemas: unknown[]): FlatSchema[] =>
    schemas.flatMap((one) => flatten(one, root, depth + 1) ?? []);
  const all = [
    { properties: properties ?? {}, required },
    ...flattenAll($ref ? [...allOf, resolve($ref, root)] : allOf),
  ];
  const choices = flattenAll([...oneOf, ...anyOf]);
  if (choices.length === 0 && oneOf.length + anyOf.length > 0) return undefined;
  const common = choices[0]?.required.filter((name) => choices.every((choice) => choice.required.includes(name))) ?? [];
  return {
    ...rest,
    ...(choices.length > 1 && { description: [rest.description ?? [], describeChoices(choices)].flat().join(' ') }),
    properties: mergeProperties([...all, ...choices]),
    required: [...new Set([...all.flatMap((one) => one.required), ...common])],
  };
}

const resolve = (ref: string, root: unknown): unknown =>
  ref
    .split('/')
    .slice(1)
    .reduce((value, key) => Object(value)[key], root);

function mergeProperties(schemas: FlatSchema[]): JsonSchema {
  const variants = new Map<string, Map<string, unknown>>();
  for (const [name, schema] of schemas.flatMap(({ properties }) => Object.entries(properties))) {
    variants.set(name, (variants.get(name) ?? new Map()).set(JSON.stringify(schema), schema));
  }
  return Object.fromEntries(
    [...variants].map(([name, forms]) => [
      name,
      forms.size > 1 ? { anyOf: [...forms.values()] } : [...forms.values()][0],
    ]),
  );
}

const describeChoices = (choices: FlatSchema[]): string =>
  `Give one of these sets of fields: ${choices.map(({ properties, required }) => `(${[...new Set([...required, ...Object.keys(properties)])].join(', ')})`).join(' or ')}.`;
