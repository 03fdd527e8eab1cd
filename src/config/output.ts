import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { invalid, messageOf, StageError } from '../core/result.ts';
import { openDocument } from './document.ts';
import type { OutputSchema } from './task.ts';

/** The value is in a job's outputs twice, and GitHub allows them 1 MB of UTF-16 in all. */
const MAX_CHARACTERS = 100_000;
const MAX_PROBLEMS = 10;

function compile({ $schema = '', $async: _, ...schema }: OutputSchema): ValidateFunction {
  const Validator = /draft-0\d/.test(String($schema)) ? Ajv : /2019-09/.test(String($schema)) ? Ajv2019 : Ajv2020;
  const ajv = new Validator({ allErrors: true, strict: false, logger: false });
  formats.default(ajv);
  return ajv.compile(schema);
}

/** Reads the JSON Schema that a task's `output` names. It may be written in any format that a task may. */
export async function readOutputSchema(file: string, name: string): Promise<OutputSchema> {
  const { value } = await openDocument(file, name);
  try {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) throw new Error('it is not an object');
    compile(value as OutputSchema);
    return value as OutputSchema;
  } catch (error) {
    throw new StageError(invalid(`${name} is not a usable JSON Schema: ${messageOf(error)}. Fix it.`));
  }
}

/** Why a value does not fit, in words for the model. Empty if it fits. */
export function outputProblems(schema: OutputSchema, value: unknown): string[] {
  if (value === undefined) return ['output is missing.'];
  if (JSON.stringify(value).length > MAX_CHARACTERS) return [`output must be under ${MAX_CHARACTERS} characters.`];
  const validate = compile(schema);
  return validate(value) ? [] : (validate.errors ?? []).slice(0, MAX_PROBLEMS).map(describeProblem);
}

function describeProblem({ instancePath, message, params }: ErrorObject): string {
  const detail = params.allowedValues ?? params.allowedValue ?? params.additionalProperty;
  return `output${instancePath} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}.`;
}
