import { parse } from 'unbash';
import { literal, ORDINARY } from './arg.ts';
import { invoke } from './command.ts';
import { type Folders, LIMITS, TooComplex, type WalkContext } from './context.ts';
import { guardsOf, mayEndEarly } from './guards.ts';
import type { Guard, Part } from './part.ts';
import { walkScript } from './walk.ts';

/** Where a script starts. */
export interface Place {
  cwd: string;
  home: string;
  folders: Folders;
}

export interface Analysis {
  parts: Part[];
  /** Why the script cannot be judged, in which case `parts` is incomplete. */
  problem?: string;
  /** What is known once the script has succeeded, or failed. */
  guardsIf?(succeeded: boolean): Guard[];
}

/** All that a script would do, or a program given exactly these words. It runs nothing. */
export function analyse(command: string | string[], { cwd, home, folders }: Place): Analysis {
  const source = typeof command === 'string' ? command : command.join(' ');
  if (source.length > LIMITS.characters) return { parts: [], problem: `is over ${LIMITS.characters} characters long` };
  if (source.includes('\0') || source.includes('\u0001')) return { parts: [], problem: 'holds a control character' };

  if (isTooDeep(source)) return { parts: [], problem: `is nested more than ${LIMITS.depth} deep` };

  const parts: Part[] = [];
  // The script itself is given no arguments.
  const state = { cwd, variables: new Map([...'0123456789@*'].map((name) => [name, { value: ORDINARY }])) };
  const context: WalkContext = {
    home,
    folders,
    parts,
    partsOf: new Map(),
    source,
    spent: { steps: 0 },
    depth: 0,
    env: [],
    upstream: [],
    guards: [],
    functions: [],
    walk: walkScript,
  };
  const script = typeof command === 'string' ? parse(command) : undefined;
  try {
    if (Array.isArray(command)) invoke(command.map(literal), state, context);
    else walkScript(script, state, context);
  } catch (error) {
    if (error instanceof TooComplex) return { parts: [], problem: error.message };
    throw error;
  }
  const malformed = parts.find((part) => part.malformed)?.malformed;
  const guardsIf = (succeeded: boolean): Guard[] => {
    if (!script) return [{ text: source, parts, succeeded, simple: true }];
    const last = script.commands.at(-1);
    return last && !mayEndEarly(parts) ? guardsOf(last, succeeded, context) : [];
  };
  return { parts, problem: malformed && `is not valid bash (${malformed})`, guardsIf };
}

/** The parser is slow to give up on thousands of nested substitutions, so a rough count comes first. */
function isTooDeep(source: string): boolean {
  let depth = 0;
  return (source.match(/[$<>][({]|[)}]/g) ?? []).some((mark) => {
    depth = Math.max(0, depth + (mark.length === 2 ? 1 : -1));
    return depth > LIMITS.depth * 8;
  });
}
