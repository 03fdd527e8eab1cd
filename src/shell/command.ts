import type { Assignment, Command } from 'unbash';
import { ANYTHING, type Arg, GAP, unglobbed } from './arg.ts';
import { BUILTINS, locate, setVariables } from './builtins.ts';
import {
  addPart,
  deeper,
  type ShellState,
  unclear,
  type Variable,
  type WalkContext,
  type WalkResult,
} from './context.ts';
import { expandValue, expandWord, walkSubstitutions } from './expand.ts';
import type { Behaviour, Inner } from './part.ts';
import { behaviourOf } from './programs/catalogue.ts';
import { applyRedirects } from './redirect.ts';
import { affectsExecution, inherited, nameOf } from './variables.ts';

/** A simple command: its settings, words and redirections. */
export function walkCommand(node: Command, state: ShellState, context: WalkContext): WalkResult {
  const args = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) =>
    word.type === 'Word' ? expandWord(word, state, context) : [expandAssignment(word, state, context)],
  );
  const { input, mixed, mayFail } = applyRedirects(node.redirects, state, context);
  const settings: Arg[] = [];
  let assigned = state;
  for (const prefix of node.prefix) {
    if (prefix.type !== 'Assignment') continue;
    const setting = expandAssignment(prefix, assigned, context);
    const { states = [], changes } = setVariables([setting], assigned, context);
    assigned = states[0] ?? assigned;
    settings.push(setting);
    if (changes && args.length === 0) addPart(context, state, { kind: 'command', words: [setting], changes });
  }
  if (args.length === 0) return { states: [assigned] };

  // `IFS= read` is the usual way to keep a line whole.
  const env = args[0]?.text === 'read' ? settings.filter(({ text }) => text !== 'IFS=') : settings;
  const { states, prints } = invoke(args, state, { ...context, input, env: [...context.env, ...env] });
  return { states: mayFail ? [...states, state] : states, prints: mixed ? undefined : prints };
}

function expandAssignment(node: Assignment, state: ShellState, context: WalkContext): Arg {
  if (node.index || node.value.type === 'ArrayValue') {
    unclear(context, state, node.text, 'uses an array, whose subscripts can run code');
    walkSubstitutions(node, state, context);
    return { ...ANYTHING, text: `${node.name}=${GAP}` };
  }
  const expanded = expandValue(node.value, state, context);
  const value = node.append ? ANYTHING : expanded;
  return { ...value, text: `${node.name}=${value.text}` };
}

/** Records what a program does with these words, and then whatever it runs in turn. */
export function invoke(args: Arg[], state: ShellState, context: WalkContext): WalkResult {
  const [program, ...rest] = args;
  if (!program) return { states: [state] };
  const env = [...context.env, ...inherited(state)];
  const behaviour: Behaviour & Partial<WalkResult> =
    BUILTINS.get(program.text)?.(rest, state, context) ?? behaviourOf(program, rest, context.input?.value, env);
  const { runs = [], states = [state], prints, ...effects } = behaviour;
  const significant = env.find(affectsExecution);
  addPart(context, state, {
    ...effects,
    kind: 'command',
    words: unglobbed(args),
    env,
    input: context.input?.source,
    changes: effects.changes ?? (significant && `is given ${nameOf(significant)}, which can change what it runs`),
    ...(context.functions.includes(program.text) && context.concurrent && { floor: 'is a fork bomb' }),
  });
  for (const inner of runs) runInner(inner, state, context);
  // `command cd` and the like do act on this shell.
  const escapes = runs.some(({ args: [inner], script }) => !script && inner && BUILTINS.has(inner.text));
  if (escapes) unclear(context, state, program.text, 'wraps a builtin that changes the shell');
  return { states, prints };
}

function runInner(
  { args, script, env = [], cwd, noInput, confined }: Inner,
  state: ShellState,
  outer: WalkContext,
): void {
  const context: WalkContext = {
    ...deeper(outer),
    env: [...outer.env, ...env],
    input: noInput ? undefined : outer.input,
    looping: false,
    confined: outer.confined || confined,
  };
  const folder = cwd ? locate(state.cwd, cwd) : state.cwd;
  const start = { ...state, cwd: cwd && folder ? outer.folders.realpath(folder) : folder };
  if (!script) return void invoke(args, start, context);

  // Which variables reach a new shell depends on the environment, so none of their values is relied on.
  const names = [...state.variables.keys(), ...context.env.map(nameOf)];
  const variables = new Map<string, Variable>(
    names.map((name) => [name, { value: ANYTHING, exported: true, given: true }]),
  );
  for (const [position, value] of args.entries()) {
    if (value.loose) break;
    variables.set(String(position), { value });
  }
  if (script.unknown) unclear(context, state, script.text, 'is a script that is only known once it runs');
  context.walk(
    script.text.replaceAll(GAP, '${_}'),
    { cwd: start.cwd, variables },
    { ...context, env: [...context.env, ...inherited(state)] },
  );
}
