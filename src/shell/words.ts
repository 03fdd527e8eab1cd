import { forEachChild, parse, type SyntaxNode } from 'unbash';

/** Every word of a script with its quotes removed, those in substitutions and redirections included. */
export function wordsOf(script: string): string[] {
  const words = new Set<string>();
  const visit = (node: SyntaxNode): void => {
    if (node.type === 'Word' && node.value) words.add(node.value);
    forEachChild(node, visit);
  };
  visit(parse(script));
  return [...words];
}
