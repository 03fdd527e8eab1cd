import fs from 'node:fs';
import path from 'node:path';
import type * as z from 'zod';
import { invalid, messageOf, StageError } from '../core/result.ts';
import { parseJson } from './json.ts';
import {
  type Document,
  find,
  type Key,
  MAX_DEPTH,
  Malformed,
  type Outline,
  outlineAt,
  type ParsedFile,
  type Problem,
  positionOf,
  TOO_DEEP,
  valueAt,
} from './outline.ts';
import { displayName, MAX_BYTES, readText } from './text.ts';

/** Reads YAML, JSON or TOML, and reports all that does not fit the schema as `file:line:column`. */
export async function readDocument<T>(file: string, schema: z.ZodType<T>): Promise<T> {
  return validate(await openDocument(file), schema);
}

export async function openDocument(file: string, name: string = file): Promise<Document> {
  const text = readText(file, name);
  try {
    const parsed = await parse(text, path.extname(file).toLowerCase());
    let outline: Outline | undefined;
    const locate: Document['locate'] = (key) => {
      outline ??= parsed.outline();
      return positionOf(text, find(outline, key));
    };
    return { file, name, text, value: plainCopy(parsed.value), locate };
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    const { listProblems, withPasteProblems } = await import('./problems.ts');
    const faults = error.faults.map(({ offset, message }) => ({ ...positionOf(text, offset), message }));
    throw new StageError(invalid(listProblems(name, withPasteProblems(text, faults))));
  }
}

/** `others` are problems that a schema cannot see, to be reported along with those that it can. */
export async function validate<T>(document: Document, schema: z.ZodType<T>, others: Problem[] = []): Promise<T> {
  // Each schema runs once or twice in a process, so compiling it would only cost time.
  const result = schema.safeParse(document.value, { jitless: true });
  if (result.success && others.length === 0) return result.data;
  const { listProblems, locate, withPasteProblems, problemsOf } = await import('./problems.ts');
  const problems = locate(document, [...problemsOf(schema, document.value), ...others]);
  throw new StageError(invalid(listProblems(document.name, withPasteProblems(document.text, problems))));
}

/** Reads the file that a document names at `key`, if it names one. */
export function readNamedFile(
  document: Document,
  key: Key,
  cwd: string,
): { text?: string; files: string[]; problems: Problem[] } {
  const named = valueAt(document.value, key);
  if (typeof named !== 'string') return { files: [], problems: [] };
  const file = path.resolve(path.dirname(document.file), named.trim());
  try {
    return { text: `${readText(file, displayName(file, cwd)).trim()}\n`, files: [fs.realpathSync(file)], problems: [] };
  } catch (error) {
    return { files: [], problems: [{ key, message: messageOf(error) }] };
  }
}

/** Like `Promise.all`, but fails with the problems of every file instead of the first one's. */
export async function allOrProblems<T extends readonly unknown[] | []>(
  loads: T,
): Promise<{ [K in keyof T]: Awaited<T[K]> }> {
  const errors = (await Promise.allSettled(loads)).flatMap((load) => (load.status === 'rejected' ? [load.reason] : []));
  if (errors.length === 0) return Promise.all(loads);
  const bug = errors.find((error) => !(error instanceof StageError));
  throw bug ?? new StageError(invalid([...new Set(errors.map((error) => error.message))].join('\n')));
}

async function parse(text: string, extension: string): Promise<ParsedFile> {
  if (extension === '.json') return parseJson(text);
  if (extension === '.toml') return (await import('./toml.ts')).parseToml(text);
  // The default policy is all comments, and most runs use it.
  if (!/^[ \t]*[^#\s]/m.test(text)) return { value: {}, outline: () => outlineAt(0) };
  if (text.startsWith('{')) {
    try {
      return parseJson(text);
    } catch {
      // It is YAML in flow style, or the YAML parser will say what is wrong with it.
    }
  }
  return (await import('./yaml.ts')).parseYaml(text);
}

/** The same plain data from every format: dates become text, and aliases are written out, within the limits. */
function plainCopy(root: unknown): unknown {
  let room = MAX_BYTES;
  const copy = (value: unknown, depth: number): unknown => {
    room -= typeof value === 'string' ? value.length + 1 : 1;
    if (room < 0) throw new Malformed({ offset: 0, message: 'The aliases expand past the limit of 1 MiB. Use fewer.' });
    if (depth > MAX_DEPTH) throw new Malformed({ offset: 0, message: TOO_DEEP });
    if (value === null || typeof value !== 'object') return value;
    if (value instanceof Date) return value.toISOString();
    if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item, depth + 1)]));
  };
  return copy(root, 0);
}
