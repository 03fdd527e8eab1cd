import { parse, TomlError } from 'smol-toml';
import { MAX_DEPTH, Malformed, type Parsed, TOO_DEEP } from './outline.ts';
import { scanToml } from './scanner.ts';

export function parseToml(text: string): Parsed {
  try {
    return { value: parse(text, { maxDepth: MAX_DEPTH }), outline: () => scanToml(text) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const linesBefore = text.split('\n', error.line - 1);
    const offset = linesBefore.reduce((sum, line) => sum + line.length + 1, error.column - 1);
    const [cause = ''] = error.message.split('\n');
    throw new Malformed({ offset, message: cause.includes('nested') ? TOO_DEEP : `${cause.replace(/\.$/, '')}.` });
  }
}
