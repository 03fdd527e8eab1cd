import { messageOf } from '../core/result.ts';
import { Malformed, type Parsed } from './outline.ts';
import { scanJson } from './scanner.ts';

/** The longest run of JSON's own tokens that has no comma before a closing bracket. */
const TOKENS = /^(?:\s+|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|[-+.\deE]+|true|false|null|[{}[\]:]|,(?!\s*[\]}]))*/;

export function parseJson(text: string): Parsed {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    // Node gives a position for some faults only, and its message may quote a secret from the file.
    const offset = Number(/at position (\d+)/.exec(messageOf(error))?.[1] ?? TOKENS.exec(text)?.[0].length);
    const message =
      offset >= text.trimEnd().length
        ? 'The JSON ends too early. Check that the file is whole and that its brackets are closed.'
        : 'This is not valid JSON. Check the commas and quotes; comments and trailing commas are not allowed.';
    throw new Malformed({ offset, message });
  }
  const outline = scanJson(text);
  return { value, outline: () => outline };
}

export function parseOrNothing(json: string): unknown {
  try {
    return JSON.parse(json.trim());
  } catch {
    return undefined;
  }
}
