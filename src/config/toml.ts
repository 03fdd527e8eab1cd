import { parse, TomlError } from 'smol-toml';
import { type AST, getStaticTOMLValue, parseTOML } from 'toml-eslint-parser';
import { type Key, MAX_DEPTH, Malformed, mark, type Outline, outlineAt, type ParsedFile, TOO_DEEP } from './outline.ts';

export function parseToml(text: string): ParsedFile {
  try {
    return { value: parse(text, { maxDepth: MAX_DEPTH }), outline: () => outlineOf(text) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const linesBefore = text.split('\n', error.line - 1);
    const offset = linesBefore.reduce((sum, line) => sum + line.length + 1, error.column - 1);
    const [cause = ''] = error.message.split('\n');
    throw new Malformed({ offset, message: cause.includes('nested') ? TOO_DEEP : `${cause.replace(/\.$/, '')}.` });
  }
}

/** smol-toml keeps no positions, so they come from a syntax tree. */
function outlineOf(text: string): Outline {
  const root = outlineAt(0);
  function add(parent: Outline, node: AST.TOMLNode): void {
    if (node.type === 'TOMLArray') {
      for (const [index, item] of node.elements.entries()) add(mark(parent, [index], item.range[0]), item);
    } else if (node.type === 'TOMLKeyValue') {
      add(addKey(parent, node.key, getStaticTOMLValue(node.key)), node.value);
    } else if ('body' in node) {
      const table = node.type === 'TOMLTable' ? addKey(parent, node.key, node.resolvedKey) : parent;
      for (const child of node.body) add(table, child);
    }
  }
  add(root, parseTOML(text, { tomlVersion: 'latest' }));
  return root;
}

/** Each name of a dotted key has its own position. An index in `steps` takes that of the name before it. */
function addKey(parent: Outline, { keys }: AST.TOMLKey, steps: Key): Outline {
  let at = -1;
  return steps.reduce((node, step) => {
    if (typeof step === 'string') at++;
    return mark(node, [step], keys[at]?.range[0] ?? 0);
  }, parent);
}
