import * as z from 'zod';
import { clip } from '../core/wording.ts';
import { fileOfEntry } from '../gate/globs.ts';
import type { Draft, Plan, Scope } from './plan.ts';

/** With these caps, and `MAX_RENDERED`, a plan fits in one comment. */
export const CAPS = { summary: 500, findings: 8000, steps: 30, step: 800, entries: 100, entry: 500 };

export const MAX_RENDERED = 60_000;

/** The largest diff that a plan carries. */
export const MAX_PATCH_BYTES = 10 * 2 ** 20;

export const text = (most: number): z.ZodString => z.string().trim().min(1).max(most);

export const entries = (): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(text(CAPS.entry)).max(CAPS.entries).default([]);

/** A rehearsed plan has its diff, so it needs no steps. */
export const draftShape = (rehearsed = false): { [Key in keyof Draft]: z.ZodType<Draft[Key]> } => ({
  summary: text(CAPS.summary),
  findings: z.string().trim().max(CAPS.findings),
  steps: rehearsed
    ? z.array(text(CAPS.step)).max(CAPS.steps).default([])
    : z.array(text(CAPS.step)).min(1).max(CAPS.steps),
  commands: entries(),
  paths: rehearsed ? z.array(z.string()).default([]) : entries(),
  hosts: entries(),
  tools: entries(),
});

export const NO_SCOPE: Scope = { commands: [], paths: [], hosts: [], tools: [] };

const mapScope = (pick: (key: keyof Scope) => string[]): Scope => ({
  commands: pick('commands'),
  paths: pick('paths'),
  hosts: pick('hosts'),
  tools: pick('tools'),
});

export const scopeOf = (scope: Scope): Scope => mapScope((key) => scope[key]);

export const union = (a: Scope, b: Scope): Scope => mapScope((key) => [...new Set([...a[key], ...b[key]])]);

export const without = (a: Scope, b: Scope): Scope => mapScope((key) => a[key].filter((one) => !b[key].includes(one)));

export const isEmpty = (scope: Scope): boolean => Object.values(scopeOf(scope)).every((list) => list.length === 0);

export const draftOf = (plan: Draft): Draft => ({
  summary: plan.summary,
  findings: plan.findings,
  steps: plan.steps,
  ...scopeOf(plan),
});

/** For an agent that ends with free text: its first line is the summary. */
export function draftFromText(said: string): Draft {
  const [first = '', ...rest] = said.trim().split('\n');
  const findings = clip((first.length > CAPS.summary ? said : rest.join('\n')).trim(), CAPS.findings);
  // It becomes a commit's subject, and models like to make it a heading.
  const summary = first
    .trim()
    .replace(/^#+ +/, '')
    .replace(/^\*\*([^*]+)\*\*$/, '$1');
  return { summary: clip(summary, CAPS.summary) || 'The agent gave no summary.', findings, steps: [], ...NO_SCOPE };
}

/** Whether act has more to do than to apply a diff. */
export const needsModel = (plan: Plan): boolean => !plan.rehearsal || !isEmpty({ ...plan, paths: [] });

/** An entry for a plan's `paths` that matches this one file. Most names need no escapes, and read better without. */
export const literalGlob = (file: string): string =>
  fileOfEntry(file) === file && !/^[!~]/.test(file) ? file : file.replace(/[\\*?[\]{}]|^[!~]/g, '\\$&');
