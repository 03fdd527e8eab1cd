import type { AndOr, For, ParsedScript, Pipeline, Statement, SyntaxNode } from 'unbash';
import { forEachChild, parse } from 'unbash';
import { ANYTHING, type Arg } from './arg.ts';
import { setVariables } from './builtins.ts';
import { walkCommand } from './command.ts';
import { testedPaths } from './conditional.ts';
import {
  addPart,
  deeper,
  LIMITS,
  type ShellState,
  spend,
  TooComplex,
  unclear,
  type WalkContext,
  type WalkResult,
} from './context.ts';
import { expandValue, expandWord, walkSubstitutions } from './expand.ts';
import { chainGuards, guarded, guardsAfter, guardsOf, type ShellNode as Node, setsErrexit } from './guards.ts';
import { touch } from './part.ts';
import { applyRedirects } from './redirect.ts';
import { assign, settingOf } from './variables.ts';

/** Follows a script as bash would run it, taking every branch, and records its parts in the context. */
export function walkScript(
  script: string | ParsedScript | undefined,
  state: ShellState,
  context: WalkContext,
): WalkResult {
  spend(context, (typeof script === 'string' ? script.length : (script?.end ?? 0) - (script?.pos ?? 0)) / 10);
  const parsed = typeof script === 'string' ? parse(script) : script;
  const source = typeof script === 'string' ? script : (script?.source ?? context.source);
  const problem = parsed ? parsed.errors?.[0]?.message : 'a substitution has no end';
  if (problem) addPart(context, state, { kind: 'syntax', words: [], changes: 'is malformed', malformed: problem });
  return walkAll(parsed?.commands ?? [], [state], { ...context, source });
}

function walkAll(nodes: readonly Node[], states: ShellState[], outer: WalkContext): WalkResult {
  let outcome: WalkResult = { states };
  let context = outer;
  let errexit = false;
  for (const node of nodes) {
    const outcomes = outcome.states.map((state) => walk(node, state, context));
    const prints = nodes.length === 1 && outcomes.length === 1 ? outcomes[0]?.prints : undefined;
    outcome = { states: union(outcomes.flatMap((one) => one.states)), prints };
    context = guarded(context, guardsAfter(node, errexit, context));
    errexit ||= context.partsOf.get(node)?.some(setsErrexit) ?? false;
  }
  return outcome;
}

function union(states: ShellState[]): ShellState[] {
  const distinct = [...new Set(states)];
  if (distinct.length > LIMITS.branches) throw new TooComplex('sets variables and folders in too many branches');
  return distinct;
}

function walk(node: Node, state: ShellState, context: WalkContext): WalkResult {
  const { parts, partsOf } = context;
  const first = parts.length;
  spend(context, 1);
  const result = walkNode(node, state, context);
  const found = partsOf.get(node) ?? [];
  partsOf.set(node, found);
  found.push(...parts.slice(first));
  return result;
}

function walkNode(node: Node, state: ShellState, context: WalkContext): WalkResult {
  if (node.type === 'Command') return walkCommand(node, state, context);
  if (node.type === 'CompoundList') return walkAll(node.commands, [state], context);
  if (node.type === 'AndOr') return walkChain(node, state, context);
  if (node.type === 'Pipeline') return walkPipeline(node, state, context);
  if (node.type === 'Statement') return walkStatement(node, state, context);
  const after = (list: Node, states: ShellState[], within = context): ShellState[] =>
    walkAll([list], states, within).states;
  switch (node.type) {
    case 'Subshell':
      walk(node.body, state, { ...context, looping: false });
      return { states: [state] };
    case 'BraceGroup':
      return { states: after(node.body, [state]) };
    case 'Redirected': {
      const { input } = applyRedirects(node.redirects, state, context);
      return { states: union([...walk(node.command, state, { ...context, input }).states, state]) };
    }
    case 'If': {
      let undecided = [state];
      let otherwise = context;
      const taken = [node, ...node.elif].flatMap(({ clause, then }) => {
        undecided = after(clause, undecided, otherwise);
        const states = after(then, undecided, guarded(otherwise, guardsOf(clause, true, context)));
        otherwise = guarded(otherwise, guardsOf(clause, false, context));
        return states;
      });
      return { states: union([...taken, ...(node.else ? after(node.else, undecided, otherwise) : undecided)]) };
    }
    case 'Case': {
      for (const word of [node.word, ...node.items.flatMap((item) => item.pattern)]) expandValue(word, state, context);
      // A branch can fall through to the next.
      let states = [state];
      for (const { pos, body } of node.items) {
        const text = `${node.word.text} in ${context.source.slice(pos, body.pos).trim()}`;
        const matched = guarded(context, [{ text, parts: [], succeeded: true, simple: false }]);
        states = union(states.concat(after(body, states, matched)));
      }
      return { states };
    }
    case 'While':
      return repeat(state, (start) => {
        const looping = { ...context, looping: true };
        const tested = after(node.clause, [start], looping);
        return after(node.body, tested, guarded(looping, guardsOf(node.clause, node.kind === 'while', context)));
      });
    case 'For':
      return walkFor(node, state, context);
    case 'TestCommand':
      addPart(context, state, {
        kind: 'command',
        words: [{ text: '[[' }],
        reads: touch(testedPaths(node.expression, state, context), 'name'),
      });
      return { states: [state] };
    default:
      unclear(context, state, context.source.slice(node.pos, node.end), 'is syntax that the gate does not follow');
      walkUnclear(node, state, context);
      return { states: [state] };
  }
}

/** Functions, arithmetic and the like are writes, but the commands inside them still count for the floor. */
function walkUnclear(node: SyntaxNode, state: ShellState, outer: WalkContext): void {
  const functions = node.type === 'Function' ? [...outer.functions, node.name.value] : outer.functions;
  const entered = { text: outer.source.slice(node.pos, node.end), parts: [], succeeded: true, simple: false };
  const context = { ...guarded(outer, [entered]), functions, concurrent: false };
  const body = node.type !== 'ArithmeticCommand' && 'body' in node ? (node.body as Node) : undefined;
  forEachChild(node, (child) => {
    if (child === body) walk(body, state, context);
    else walkSubstitutions(child, state, context);
  });
}

function walkStatement({ command, background }: Statement, state: ShellState, outer: WalkContext): WalkResult {
  const context = deeper(outer);
  if (!background) return walk(command, state, context);
  walk(command, state, { ...context, looping: false, concurrent: true });
  return { states: [state] };
}

function walkChain(node: AndOr, state: ShellState, context: WalkContext): WalkResult {
  let succeeded = [state];
  let failed: ShellState[] = [];
  for (const [index, command] of node.commands.entries()) {
    const otherwise = node.operators[index - 1] === '||';
    const within = index > 0 ? guarded(context, chainGuards(node, index, !otherwise, context)) : context;
    const results = (otherwise ? failed : succeeded).map((start) => walk(command, start, within).states);
    const good = results.flatMap((states) => (command.type === 'Command' ? states.slice(0, 1) : states));
    succeeded = union([...(otherwise ? succeeded : []), ...good]);
    failed = union([...(otherwise ? [] : failed), ...results.flat()]);
  }
  return { states: union([...succeeded, ...failed]) };
}

function walkPipeline({ commands, operators, pos }: Pipeline, state: ShellState, outer: WalkContext): WalkResult {
  if (commands.length < 2) return walkAll(commands, [state], outer);
  const first = outer.parts.length;
  let context: WalkContext = { ...outer, looping: false, concurrent: true };
  let prints: Arg | undefined;
  for (const [index, command] of commands.entries()) {
    prints = walk(command, state, context).prints;
    const value = (operators[index] === '|' && prints) || ANYTHING;
    const upstream = [...outer.upstream, ...outer.parts.slice(first)];
    spend(outer, upstream.length / 10);
    context = { ...context, upstream, input: { value, source: outer.source.slice(pos, command.end) } };
  }
  return { states: [state], prints };
}

function walkFor(node: For, state: ShellState, context: WalkContext): WalkResult {
  const name = node.name.value;
  const words = node.wordlist?.flatMap((word) => expandWord(word, state, context)) ?? [];
  const one = (word: Arg): Arg => (word.unknown === 'any' ? ANYTHING : { ...word, glob: undefined, loose: false });
  const values = words.length > 0 ? words.map(one) : [ANYTHING];
  const { changes } = setVariables([settingOf(name, ANYTHING)], state, context);
  if (changes) unclear(context, state, `for ${name}`, changes);
  const round = (start: ShellState, value: Arg): ShellState[] => {
    const entered = assign(start, name, value);
    return walk(node.body, entered, { ...context, looping: true }).states.filter((end) => end !== entered);
  };
  return repeat(assign(state, name, ANYTHING), (start) => values.flatMap((value) => round(start, value)));
}

/** Walks a loop's body, and again with all that it may have changed taken as unknown. */
function repeat(state: ShellState, round: (start: ShellState) => ShellState[]): WalkResult {
  let widened = state;
  for (const end of round(state)) {
    if (end.cwd !== widened.cwd && widened.cwd !== undefined) widened = { ...widened, cwd: undefined };
    for (const [name, now] of end.variables) {
      const changed = now !== state.variables.get(name);
      if (changed) widened = assign(widened, name, ANYTHING, now.exported);
    }
  }
  if (widened !== state) round(widened);
  return { states: [widened] };
}
