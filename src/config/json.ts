import { visit } from 'jsonc-parser';
import { MAX_DEPTH, Malformed, mark, outlineAt, type ParsedFile, repeated, TOO_DEEP } from './outline.ts';

const CUT_SHORT = 'The JSON ends too early. Check that the file is whole and that its brackets are closed.';
const NOT_JSON = 'This is not valid JSON. Check the commas and quotes; comments and trailing commas are not allowed.';

/** `JSON.parse` alone gives no positions, keeps the last of a repeated key, and may quote a secret in its error. */
export function parseJson(text: string): ParsedFile {
  const outline = outlineAt(0);
  function onValue(offset: number, key: (string | number)[]): void {
    if (key.length > MAX_DEPTH) throw new Malformed({ offset, message: TOO_DEEP });
    mark(outline, key, offset);
  }
  visit(
    text,
    {
      onObjectBegin: (offset, _length, _line, _column, key) => onValue(offset, key()),
      onArrayBegin: (offset, _length, _line, _column, key) => onValue(offset, key()),
      onLiteralValue: (_value, offset, _length, _line, _column, key) => onValue(offset, key()),
      onObjectProperty(name, offset, _length, _line, _column, parent) {
        const first = mark(outline, [...parent(), name], offset);
        if (first.offset !== offset) throw new Malformed({ offset, message: repeated(name) });
      },
      onError(_code, offset, length) {
        const before = text.slice(0, offset).trimEnd();
        const closes = text[offset] === ']' || text[offset] === '}';
        if (closes && before.endsWith(',')) throw new Malformed({ offset: before.length - 1, message: NOT_JSON });
        const atEnd = !closes && offset + length >= text.trimEnd().length;
        throw new Malformed({ offset, message: atEnd ? CUT_SHORT : NOT_JSON });
      },
    },
    { disallowComments: true },
  );
  return { value: JSON.parse(text), outline: () => outline };
}

export function parseOrNothing(json: string): unknown {
  try {
    return JSON.parse(json.trim());
  } catch {
    return undefined;
  }
}
