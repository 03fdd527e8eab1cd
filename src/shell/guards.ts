import type { AndOr, CompoundList, PipelineNode, Statement } from 'unbash';
import { spell } from './arg.ts';
import { spend, type WalkContext } from './context.ts';
import type { Guard, Part } from './part.ts';

export type ShellNode = PipelineNode | AndOr | Statement | CompoundList;

/** The context for what runs only under these further conditions. */
export function guarded(context: WalkContext, guards: Guard[]): WalkContext {
  spend(context, (context.guards.length + guards.length) / 20);
  return { ...context, guards: [...context.guards, ...guards] };
}

/** What is known once a node that has been walked has succeeded, or failed. */
export function guardsOf(node: ShellNode, succeeded: boolean, context: WalkContext): Guard[] {
  if (node.type === 'AndOr') return chainGuards(node, node.commands.length, succeeded, context);
  if (node.type === 'Statement' && !node.background) return guardsOf(node.command, succeeded, context);
  if (node.type === 'Subshell' || node.type === 'BraceGroup') return guardsOf(node.body, succeeded, context);
  if (node.type !== 'CompoundList' && node.type !== 'Pipeline') return [guardOn([node], succeeded, context)];
  const [only, second] = node.commands;
  const negations = node.type === 'Pipeline' ? node.prefixes.filter(({ type }) => type === 'Negation').length : 0;
  return only && !second
    ? guardsOf(only, succeeded === (negations % 2 === 0), context)
    : [guardOn([node], succeeded, context)];
}

/** The same for a chain's first commands. That `a && b` failed says nothing of either, so it stays one guard. */
export function chainGuards(
  { commands, operators }: AndOr,
  count: number,
  succeeded: boolean,
  context: WalkContext,
): Guard[] {
  const known = operators.slice(0, count - 1).lastIndexOf(succeeded ? '||' : '&&') + 1;
  const each = commands.slice(known && known + 1, count).flatMap((one) => guardsOf(one, succeeded, context));
  return known ? [guardOn(commands.slice(0, known + 1), succeeded, context), ...each] : each;
}

function guardOn(nodes: readonly ShellNode[], succeeded: boolean, { source, partsOf }: WalkContext): Guard {
  const [first] = nodes;
  return {
    text: source.slice(first?.pos, nodes.at(-1)?.end),
    parts: nodes.flatMap((node) => partsOf.get(node) ?? []),
    succeeded,
    simple: nodes.length === 1 && first?.type === 'Command' && first.name !== undefined,
  };
}

const isExit = ({ words }: Part): boolean => words[0]?.text === 'exit';

export const setsErrexit = ({ words }: Part): boolean =>
  /^set( \S+)* (-[a-df-z]*e[a-z]*|-o errexit)( |$)/.test(spell(words));

/** What guards the statements after this one: that it did not reach an `exit`, or fail under `set -e`. */
export function guardsAfter(node: ShellNode, errexit: boolean, context: WalkContext): Guard[] {
  const exits = (context.partsOf.get(node) ?? []).filter(isExit);
  if (exits.length === 0) return errexit ? guardsOf(node, true, context) : [];
  return exits.flatMap(({ guards = [] }) => {
    const [only, second] = guards.slice(context.guards.length);
    return only && !second ? { ...only, succeeded: !only.succeeded } : guardOn([node], true, context);
  });
}

/** Whether a script's exit code can be another than that of its last statement. */
export const mayEndEarly = (parts: Part[]): boolean =>
  parts.some((part) => setsErrexit(part) || /^(exit|exec|trap)$/.test(part.words[0]?.text ?? ''));
