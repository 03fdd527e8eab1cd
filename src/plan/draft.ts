import * as z from 'zod';
import { fileOfEntry } from '../gate/globs.ts';
import type { Draft, Scope } from './plan.ts';

/** With these caps, and `MAX_RENDERED`, a plan fits in one comment. */
const CAPS = { summary: 500, findings: 8000, steps: 30, step: 800, entries: 100, entry: 500 };

export const MAX_RENDERED = 60_000;

export const text = (most: number): z.ZodString => z.string().trim().min(1).max(most);

export const entries = (): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(text(CAPS.entry)).max(CAPS.entries).default([]);

export const draftShape = (): { [Key in keyof Draft]: z.ZodType<Draft[Key]> } => ({
  summary: text(CAPS.summary),
  findings: z.string().trim().max(CAPS.findings),
  steps: z.array(text(CAPS.step)).min(1).max(CAPS.steps),
  commands: entries(),
  paths: entries(),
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

/** An entry for a plan's `paths` that matches this one file. Most names need no escapes, and read better without. */
export const literalGlob = (file: string): string =>
  fileOfEntry(file) === file && !/^[!~]/.test(file) ? file : file.replace(/[\\*?[\]{}]|^[!~]/g, '\\$&');
