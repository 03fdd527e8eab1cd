import { Composer, CST, type Document, isMap, isNode, isScalar, isSeq, Lexer, Parser, visit } from 'yaml';
import { grouped } from '../core/wording.ts';
import { MAX_DEPTH, Malformed, type Outline, outlineAt, type ParsedFile, repeated, TOO_DEEP } from './outline.ts';

const MAX_ALIASES = 1000;
const MAX_FAULTS = 10;
const MAX_SCALARS = 50_000;
const TOO_MANY = `This is past the limit of ${grouped(MAX_SCALARS)} keys and values. Shorten the file.`;
const QUOTE = 'If this is meant as text, put it in quotes.';

export function parseYaml(text: string): ParsedFile {
  const composer = new Composer({ merge: true, schema: 'core', uniqueKeys: false, logLevel: 'error' });
  const documents = [...composer.compose(tokensOf(text), true, text.length)];
  // A closing `---` starts a document with nothing in it.
  const [document = documents[0] as Document.Parsed, second] = documents.filter((each) => !isEmpty(each));
  if (second) throw new Malformed({ offset: second.range[0], message: 'A second document starts here. Keep one.' });

  // One mistake often makes an error of every line after it.
  const [error] = document.errors;
  if (error) throw new Malformed({ offset: error.pos[0], message: `Invalid YAML: ${error.message}.` });
  const faults = review(document);
  if (faults.length > 0) throw new Malformed(...faults.slice(0, MAX_FAULTS));
  return { value: isEmpty(document) ? {} : expand(document), outline: () => outlineOf(document.contents, 0) };
}

const isEmpty = ({ contents, errors }: Document.Parsed): boolean =>
  errors.length === 0 && (contents === null || (isScalar(contents) && contents.source === ''));

/** Watches the depth and the size while it parses, so that a runaway file is refused at once. */
function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  let scalars = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if ((lexeme === CST.SCALAR || /^["']/.test(lexeme)) && ++scalars > MAX_SCALARS)
      throw new Malformed({ offset: parser.offset, message: TOO_MANY });
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH + 2) throw new Malformed({ offset: parser.offset, message: TOO_DEEP });
  }
  yield* parser.end();
}

/** Finds valid YAML that would not mean what its author meant. */
function review(document: Document.Parsed): Malformed['faults'] {
  const faults: Malformed['faults'] = [];
  const fault = (node: unknown, message: string): number => faults.push({ offset: offsetOf(node), message });
  const anchors = new Set<string>();
  let aliases = 0;
  visit(document, {
    Alias(_, node) {
      if (!anchors.has(node.source)) fault(node, `YAML reads "*" as an alias, and no anchor has this name. ${QUOTE}`);
      if (++aliases === MAX_ALIASES + 1) fault(node, `There are more aliases than the limit of ${MAX_ALIASES}.`);
    },
    Value(_, node) {
      if (node.anchor) anchors.add(node.anchor);
      // Left alone, `when: ! npm outdated` would lose its "!" and mean the opposite.
      if (node.tag?.startsWith('!')) fault(node, `YAML reads a leading "!" as a tag, and drops it. ${QUOTE}`);
      // A version such as 1.10 or an id such as 0123 keeps its spelling. Keys that want a number convert it.
      if (isScalar(node) && typeof node.value === 'number' && String(node.value) !== node.source)
        node.value = node.source;
      if (!isMap(node)) return;
      const keys = new Set<string>();
      for (const { key } of node.items) {
        if (!isScalar(key)) fault(key ?? node, `YAML reads this as a key, and a key must be a plain name. ${QUOTE}`);
        else if (keys.has(String(key.source))) fault(key, repeated(String(key.source)));
        else keys.add(String(key.source));
      }
    },
  });
  return faults;
}

function expand(document: Document.Parsed): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    const message =
      error instanceof ReferenceError || error instanceof RangeError
        ? `The aliases expand past the limit of ${MAX_ALIASES} uses. Write the values out.`
        : `Invalid YAML: ${(error as Error).message}.`;
    throw new Malformed({ offset: 0, message });
  }
}

const offsetOf = (node: unknown): number => (isNode(node) ? (node.range?.[0] ?? 0) : 0);

function outlineOf(node: unknown, offset: number): Outline {
  const outline = outlineAt(offset);
  if (isSeq(node))
    for (const [index, item] of node.items.entries()) outline.children.set(index, outlineOf(item, offsetOf(item)));
  if (isMap(node))
    for (const { key, value } of node.items) outline.children.set(String(key), outlineOf(value, offsetOf(key)));
  return outline;
}
