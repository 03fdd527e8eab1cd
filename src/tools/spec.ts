import * as z from 'zod';
import type { ToolSpec } from '../model/model.ts';
import type { Tool } from './tool.ts';

/** A tool as the model is told of it. Some providers refuse `$schema`. */
export function specOf({ name, description, input, parameters }: Tool): ToolSpec {
  const { $schema: _, ...schema } = parameters ?? z.toJSONSchema(input, { io: 'input', override: dropNoise });
  return { name, description, parameters: { type: 'object', properties: {}, ...schema } };
}

/** Bounds that go without saying would be paid for in every request. They are still enforced. */
function dropNoise({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  for (const key of ['minimum', 'exclusiveMinimum', 'minLength', 'additionalProperties']) delete jsonSchema[key];
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}
