import type { TestExpression } from 'unbash';
import type { Arg } from './arg.ts';
import { type ShellState, unclear, type WalkContext } from './context.ts';
import { expandValue } from './expand.ts';

/** The paths that a `[[ ]]` test looks at. */
export function testedPaths(node: TestExpression, state: ShellState, context: WalkContext): Arg[] {
  switch (node.type) {
    case 'TestGroup':
      return testedPaths(node.expression, state, context);
    case 'TestNot':
      return testedPaths(node.operand, state, context);
    case 'TestLogical':
      return node.operands.flatMap((operand) => testedPaths(operand, state, context));
    default: {
      const words = node.type === 'TestUnary' ? [node.operand] : [node.left, node.right];
      const values = words.map((word) => expandValue(word, state, context));
      const numeric = (value: Arg): boolean =>
        /^-?\d+$/.test(value.text) || (value.unknown === 'ordinary' && !value.listing && value.text.length === 1);
      if (/^-(eq|ne|[lg][te]|v|R)$/.test(node.operator) && !values.every(numeric)) {
        unclear(context, state, `[[ ${node.operator} ]]`, 'evaluates its operands as arithmetic, which can run code');
      }
      return /^-([a-hkprsuwxGLNOS]|nt|ot|ef)$/.test(node.operator) ? values : [];
    }
  }
}
