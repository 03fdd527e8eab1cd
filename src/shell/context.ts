import type { ParsedScript } from 'unbash';
import type { Arg } from './arg.ts';
import type { Guard, Part } from './part.ts';

/** Past these, a script is refused unread. */
export const LIMITS = { characters: 65_536, depth: 32, steps: 20_000, branches: 32 };

export const LONGEST_PATH = 4096;

/** What the shell's own expansions need to know of the file system. */
export interface Folders {
  /** Resolves `..` and symlinks in an absolute path, as far as it exists. */
  realpath(path: string): string;
  isFolder(path: string): boolean;
  /** The names in a folder; none if it cannot be listed. */
  list(path: string): string[];
}

/** What one command leaves for the next. */
export interface ShellState {
  cwd: string | undefined;
  variables: ReadonlyMap<string, Variable>;
}

export interface Variable {
  value: Arg;
  exported?: boolean;
  /** It came from the enclosing shell, and this script has not set it. */
  given?: boolean;
}

export interface WalkResult {
  /** Every state that the shell may be in afterwards. For a single command, the first is that of success. */
  states: ShellState[];
  prints?: Arg;
}

/** Where in a script the walk is. */
export interface WalkContext {
  home: string;
  folders: Folders;
  /** Collects the result. */
  parts: Part[];
  /** The parts that each node of the syntax has given. */
  partsOf: Map<object, Part[]>;
  /** Work done so far, shared by the whole walk. */
  spent: { steps: number };
  depth: number;
  source: string;
  /** Settings inherited from wrappers. */
  env: Arg[];
  input?: { value: Arg; source: string };
  upstream: Part[];
  guards: Guard[];
  confined?: boolean;
  /** In a loop, what is assigned in one round cannot be relied on in another. */
  looping?: boolean;
  /** The functions whose bodies enclose this place. */
  functions: string[];
  /** In a pipeline or in the background. */
  concurrent?: boolean;
  /** Walks a nested script. Passed along so that words and commands need not import the walker. */
  walk: (script: string | ParsedScript | undefined, state: ShellState, context: WalkContext) => WalkResult;
}

/** A script that is too large or too deeply nested to judge. */
export class TooComplex extends Error {}

export function spend(context: WalkContext, steps: number): void {
  context.spent.steps += steps;
  if (context.spent.steps > LIMITS.steps) throw new TooComplex('expands to too many commands and words');
}

export function deeper(context: WalkContext): WalkContext {
  if (context.depth >= LIMITS.depth) throw new TooComplex(`is nested more than ${LIMITS.depth} deep`);
  return { ...context, depth: context.depth + 1 };
}

export function addPart(
  context: WalkContext,
  state: ShellState,
  part: Pick<Part, 'kind' | 'words'> & Partial<Part>,
): void {
  spend(context, 1);
  const { upstream, guards, confined } = context;
  context.parts.push({ cwd: state.cwd, env: [], upstream, guards, confined, ...part });
}

/** Records syntax whose effect cannot be worked out, which makes the script a write. */
export function unclear(context: WalkContext, state: ShellState, text: string, changes: string): void {
  addPart(context, state, { kind: 'syntax', words: [{ text }], changes });
}
