import { plain, plainJson } from '../core/plain.ts';
import { exitCode, type Outcome } from '../core/result.ts';

// A reader that has gone away is no reason to abandon a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

export const print = (text: string): void => void process.stdout.write(`${plain(text.trimEnd())}\n`);

export const printJson = (value: unknown, indent?: number): void =>
  void process.stdout.write(`${plainJson(value, indent)}\n`);

export const log = (text: string): void => void process.stderr.write(`${plain(text.trimEnd())}\n`);

/** `process.exit` would cut off what a slow reader has not yet taken. */
export const flush = (): Promise<unknown> =>
  Promise.all([process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))));

/** The result goes to stdout. What went wrong also goes to stderr, unless a person can read it on stdout. */
export function printEnd(result: Outcome & { version: 1 }, json: boolean, text?: string): void {
  if (json) printJson(result, 2);
  else if (text !== undefined) print(text);
  if (exitCode(result) !== 0 && (json || text === undefined)) log(result.summary);
}
