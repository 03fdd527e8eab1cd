import fs from 'node:fs';
import { text as readAll } from 'node:stream/consumers';
import { parseOrNothing } from '../config/json.ts';
import { exitCode, invalid, StageError } from '../core/result.ts';
import { shellWord } from '../core/shell-word.ts';
import { reveal } from '../plan/markdown.ts';
import { forTerminal } from '../plan/terminal.ts';
import type { Args } from './command.ts';
import { optionsOf } from './options.ts';
import { log, print, printJson } from './output.ts';

export async function show(args: Args, signal: AbortSignal): Promise<number> {
  if (args.diff) return showDiff(args, signal);
  const overview = await (await import('../commands/show.ts')).show(optionsOf(args, signal));
  const { renderPlan } = await import('../plan/render.ts');
  const { plan, changes, feedback, state, summary } = overview;
  const parts = [
    plan && forTerminal(renderPlan(plan)),
    changes &&
      !plan?.revises?.patch &&
      `Changes since revision ${(plan?.revision ?? 1) - 1}:\n${forTerminal(changes)}\n`,
    ...feedback.map(({ by, text }) => text && `Feedback from ${by}: ${text}`),
    `${state}: ${summary}`,
  ];
  if (args.json) printJson(overview, 2);
  else print(parts.filter(Boolean).join('\n'));
  return 0;
}

/** Byte for byte into a pipe, so that `git apply` takes it. A terminal or a CI log must not obey what is in it. */
async function showDiff(args: Args, signal: AbortSignal): Promise<number> {
  const { savedDiff } = await import('../commands/show.ts');
  const patch = Buffer.from(await savedDiff(optionsOf(args, signal)));
  if (args.json) printJson({ version: 1, diff: patch.toString() }, 2);
  else
    process.stdout.write(
      process.stdout.isTTY || (process.env.CI && !fs.fstatSync(1).isFile()) ? reveal(patch.toString()) : patch,
    );
  return 0;
}

async function batchOf(file: string): Promise<string[]> {
  if (file !== '-' && !fs.existsSync(file)) throw new StageError(invalid(`There is no file ${file}. Check --batch.`));
  const text = file === '-' ? await readAll(process.stdin) : fs.readFileSync(file, 'utf8');
  return text.split('\n').flatMap((line, index) => {
    if (line.trim() === '') return [];
    const { command } = Object(parseOrNothing(line));
    if (typeof command === 'string') return command;
    throw new StageError(invalid(`${file}:${index + 1}: each line must be a JSON object with a "command" string.`));
  });
}

export async function explain(args: Args, signal: AbortSignal): Promise<number> {
  const words = (args['--'] ?? []).map(String);
  if ((args.batch === undefined) === (words.length === 0)) {
    throw new StageError(
      invalid('Give one command after --, or a file with --batch. For example: runner explain -- "git status"'),
    );
  }
  // One word is a script. Several are an argument list, whose quotes the caller's shell has taken off.
  const script = words.length === 1 ? words.join('') : words.map(shellWord).join(' ');
  const commands = args.batch === undefined ? [script] : await batchOf(args.batch);
  const rows = await (await import('../commands/explain.ts')).explain({
    ...optionsOf(args, signal),
    commands,
    mode: args.mode,
    onWarning: (message) => log(`Warning: ${message}`),
  });
  for (const row of rows) {
    if (args.json || args.batch !== undefined) printJson(row);
    else
      print(`${row.decision} (${row.class}): ${row.reason}\nrule: ${row.rule}${row.source ? ` at ${row.source}` : ''}`);
  }
  return 0;
}

export async function audit({ action, files, digest, format, json }: Args): Promise<number> {
  if (action !== 'show' && action !== 'verify')
    throw new StageError(invalid(`audit takes show or verify, not "${action}".`));
  if (action === 'show') {
    const { renderAudit } = await import('../report/audit.ts');
    const texts = await Promise.all(files.map((file) => renderAudit(file, format === 'markdown' ? format : 'text')));
    const text = texts.join('\n\n');
    if (json) printJson({ version: 1, text });
    else print(text);
    return 0;
  }
  const verification =
    files.length > 1
      ? await (await import('../audit/history.ts')).verifyHistory(files, digest)
      : await (await import('../audit/verify.ts')).verifyTrail(String(files[0]), digest);
  const each = 'trails' in verification ? verification.trails.map(({ file, message }) => `${file}: ${message}`) : [];
  if (json) printJson(verification, 2);
  else print([...each, verification.message].join('\n'));
  return verification.ok ? 0 : 1;
}

export async function check(args: Args, signal: AbortSignal): Promise<number> {
  const preflight = await (await import('../commands/check.ts')).check({ ...optionsOf(args, signal), run: args.run });
  const marks = { ok: '✓', warning: '!', problem: '✗' };
  const lines = preflight.findings.map(({ level, subject, message }) => `${marks[level]} ${subject}: ${message}`);
  if (args.json) printJson(preflight, 2);
  else print([...lines, '', preflight.summary].join('\n'));
  return exitCode(preflight);
}

export async function init(args: Args, signal: AbortSignal): Promise<number> {
  const { forge, from } = args;
  const written = await (await import('../commands/init.ts')).init({ ...optionsOf(args, signal), forge, from });
  if (args.json) printJson({ version: 1, status: 'succeeded', ...written }, 2);
  else print(written.summary);
  return 0;
}

export async function report({ dirs, format, json }: Args): Promise<number> {
  const chosen = json ? 'json' : (format ?? 'text');
  const text = await (await import('../report/fleet.ts')).renderFleet(dirs, chosen);
  if (chosen === 'json') printJson(JSON.parse(text), 2);
  else print(text);
  return 0;
}

export const queue = async (args: Args, signal: AbortSignal): Promise<number> =>
  (await import('./queue.ts')).runQueue(args, signal);

export async function mcp(args: Args, signal: AbortSignal): Promise<number> {
  const { serveMcp } = await import('../stages/mcp.ts');
  const outcome = await serveMcp(optionsOf(args, signal), { stdin: process.stdin, stdout: process.stdout });
  if (exitCode(outcome) !== 0) log(outcome.summary);
  return exitCode(outcome);
}
