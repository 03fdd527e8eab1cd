import fs from 'node:fs';
import path from 'node:path';
import { digestOf } from '../core/digest.ts';
import { fnmatch } from '../core/fnmatch.ts';
import { invalid, StageError } from '../core/result.ts';
import type { Policy } from '../gate/policy.ts';
import { whyNoRehearsal } from '../gate/rehearsal.ts';
import { agentProblems, checkAgent, ignoredWithAgent } from './agent.ts';
import { forDigest, TASK_KEYS } from './digest.ts';
import { allOrProblems, openDocument, readNamedFile, validate } from './document.ts';
import { texts } from './fields.ts';
import { mergeHooks } from './hooks.ts';
import { readModelFlag, resolveModels } from './model.ts';
import { nameFromFile } from './name.ts';
import { type Document, type Problem, valueAt } from './outline.ts';
import { loadPolicy, type PolicyOptions, resolvePolicy } from './policy.ts';
import { placeholdersOf } from './prompt.ts';
import { type Hooks, type ModelSpec, rehearses, type Task } from './task.ts';
import { taskSchema } from './task-schema.ts';
import { displayName } from './text.ts';
import { unusedPolicies } from './unused-policies.ts';
import { ineffectiveHooks, warningsOf } from './warnings.ts';

export interface ConfigOptions extends PolicyOptions {
  /** The task file, from `cwd`. */
  task: string;
  /** `provider/name`, in place of the task's model. */
  model?: string;
  /** False for a stage that calls no model, so that `runner approve` needs no `--model`. */
  needsModel?: boolean;
  inputs?: Record<string, string>;
}

export interface Config {
  task: Task;
  /** Absolute. */
  taskFile: string;
  policy: Policy;
  /** The policies' hooks, then the task's. */
  hooks: Hooks;
  /** The task's defaults, under the values that were given. */
  inputs: Record<string, string>;
  /** Of what the files mean, so that neither their format nor their place on the disk counts. */
  digests: { task: string; policy: string };
  /** Real paths of the task, its prompt file and output schema, the policies and their signers files. */
  files: string[];
  warnings: string[];
  /** Those of the warnings that a plan shows too. */
  risks?: string[];
}

/** Throws one `StageError` that lists every problem in the task, its policies and the flags. */
export async function loadConfig(options: ConfigOptions): Promise<Config> {
  const { cwd } = options;
  const taskFile = path.resolve(cwd, options.task);
  const folder = path.dirname(taskFile);
  const document = await openDocument(taskFile, displayName(taskFile, cwd));
  const policy = [...policiesOf(document), ...(options.policy ?? [])];

  const [{ written, files }, layers, override] = await allOrProblems([
    readTask(document, options),
    loadPolicy({ ...options, policy }),
    options.model ? readModelFlag(options.model, cwd) : undefined,
    checkInputs(document, options.inputs ?? {}),
  ]);
  const { hooks, model, memory, ...rest } = written;
  const models = override ?? (model && resolveModels(model, folder));
  if (models && options.needsModel !== false)
    for (const one of [models.plan, models.act]) checkModel(one, layers.policy);
  if (rest.agent) checkAgent(rest.agent, layers.policy);
  const forbidden = rehearses(written) && whyNoRehearsal(layers.policy);
  if (forbidden) throw new StageError(invalid(forbidden));
  const used = [...new Set([...files, ...layers.files])];
  const risks = (await unusedPolicies(folder, used))
    .map((file) => path.basename(file))
    .map(
      (name) =>
        `The policy ${name} lies beside the task, but nothing uses it. To apply it, add "policy: ${name}" to the task.`,
    );
  const ineffective = [...ineffectiveHooks(hooks), ...ignoredWithAgent(written)];
  return {
    task: {
      ...rest,
      model: models,
      memory: memory.dir ? { ...memory, dir: path.resolve(folder, memory.dir) } : memory,
    },
    taskFile,
    policy: layers.policy,
    hooks: mergeHooks([layers.hooks, hooks]),
    inputs: { ...written.inputs, ...options.inputs },
    digests: { task: digestOf(forDigest(written, document.value, TASK_KEYS)), policy: layers.digest },
    files: used,
    risks,
    warnings: [...layers.warnings, ...(await warningsOf(document, ineffective)), ...risks],
  };
}

/** The policies that a task file names, as built-in names and absolute paths. */
export function policiesOf(task: Document): string[] {
  const named = texts().safeParse(valueAt(task.value, ['policy'])).data ?? [];
  return named.map((reference) => resolvePolicy(reference, path.dirname(task.file)));
}

function checkModel({ provider, name }: ModelSpec, policy: Policy): void {
  const model = `${provider}/${name}`;
  const layer = policy.find(({ models }) => models && !models.some((pattern) => fnmatch(pattern, model)));
  if (!layer) return;
  const next = layer.models?.length ? `Use one that matches ${layer.models.join(' or ')}.` : 'It allows none.';
  throw new StageError(invalid(`The policy at ${layer.source(['models'])} does not allow the model ${model}. ${next}`));
}

/** All that a task file says, with its paths as they are written. */
type WrittenTask = Task & { hooks: Hooks };

async function readTask(
  document: Document,
  options: ConfigOptions,
): Promise<{ written: WrittenTask; files: string[] }> {
  const promptFile = readNamedFile(document, ['prompt_file'], options.cwd);
  // Prose means the same however its accents are composed. Commands and paths do not, so they stay as written.
  const prompt = String(promptFile.text ?? valueAt(document.value, ['prompt']) ?? '')
    .trim()
    .normalize();
  const outputFile = readNamedFile(document, ['output'], options.cwd);
  const problems = [
    ...missingKeys(document, options),
    ...agentProblems(document),
    ...promptFile.problems,
    ...outputFile.problems,
    ...undeclaredInputs(document, prompt),
  ];
  const { $schema, prompt_file, policy, output, ...task } = await validate(document, taskSchema(), problems);
  const [schemaFile] = outputFile.files;
  const schema =
    schemaFile &&
    (await (await import('./output.ts')).readOutputSchema(schemaFile, displayName(schemaFile, options.cwd)));
  return {
    written: { ...task, name: task.name ?? nameFromFile(document.file), prompt, ...(schema && { output: schema }) },
    files: [fs.realpathSync(document.file), ...promptFile.files, ...outputFile.files],
  };
}

const has = (document: Document, key: string): boolean => valueAt(document.value, [key]) !== undefined;

function* missingKeys(document: Document, { model, needsModel = true }: ConfigOptions): Generator<Problem> {
  const prompts = ['prompt', 'prompt_file'].filter((key) => has(document, key));
  if (prompts.length === 0) yield { key: [], message: 'There is no prompt. Add "prompt" or "prompt_file".' };
  if (prompts.length === 2) yield { key: ['prompt_file'], message: 'There is a prompt too. Keep one.' };
  if (needsModel && !model && !has(document, 'model')) {
    yield { key: [], message: 'There is no model. Add "model: provider/name", or pass --model.' };
  }
}

const declaredInputs = (document: Document): string[] => Object.keys(Object(valueAt(document.value, ['inputs'])));

function undeclaredInputs(document: Document, prompt: string): Problem[] {
  const key = has(document, 'prompt') ? 'prompt' : 'prompt_file';
  const known = declaredInputs(document);
  return placeholdersOf(prompt)
    .filter((word) => !known.includes(word))
    .map((word) => ({
      key: [key],
      message: `{{ inputs.${word} }} is not declared. Add it under "inputs".`,
      unknown: { word, known },
    }));
}

async function checkInputs(document: Document, given: Record<string, string>): Promise<void> {
  const known = declaredInputs(document);
  const unknown = Object.keys(given).filter((name) => !known.includes(name));
  if (unknown.length === 0) return;
  const { suggest } = await import('./suggest.ts');
  const lines = unknown.map(
    (name) =>
      `${document.name} has no input ${JSON.stringify(name)}. ${suggest(name, known) || 'Declare it under "inputs".'}`,
  );
  throw new StageError(invalid(lines.join('\n')));
}
