import type { Arg } from '../arg.ts';
import { type Behaviour, isSink, merge, touch, writing } from '../part.ts';
import { scanProgram } from './program-text.ts';
import type { ProgramSpec } from './spec.ts';

const GIVES_SCRIPT = '-e --expression';

export const SED: ProgramSpec = {
  strict: true,
  flags: `-Enrsuz --debug --follow-symlinks --null-data --posix --quiet --regexp-extended --sandbox --separate --silent
    --unbuffered`,
  values: `${GIVES_SCRIPT} -fl --file --line-length`,
  optional: '-i --in-place',
  more: (parsed) => {
    const files = [...parsed.operands];
    const scripts = parsed.has(`${GIVES_SCRIPT} -f --file`) ? parsed.values(GIVES_SCRIPT) : files.splice(0, 1);
    return merge(
      parsed.has('-i --in-place') ? { ...writing(files), changes: 'edits files in place' } : {},
      parsed.has('-f --file') ? { changes: 'runs a script from a file' } : {},
      scanProgram(scripts, scanSed),
      { reads: touch(files, 'file') },
    );
  },
};

const UNCLEAR: Behaviour = { changes: 'has a script that is not known to be read-only' };

/** Reads a script command by command, as GNU sed does. Only `e`, `w`, `W` and the like flags of `s` do more than read. */
function scanSed(script: string): Behaviour {
  const found: Behaviour[] = [];
  let at = 0;
  const take = (pattern: RegExp): string => {
    pattern.lastIndex = at;
    const text = pattern.exec(script)?.[0] ?? '';
    at += text.length;
    return text;
  };
  const restOfLine = (): Arg => ({ text: take(/[^\n]*/y).trimStart() });
  const write = (): void => {
    const file = restOfLine();
    if (!isSink(file)) found.push(writing([file]));
  };
  /** Moves past the closing delimiter. One inside brackets does not count, and rare forms of those fail. */
  const delimited = (delimiter: string | undefined, isPattern: boolean): boolean => {
    if (!delimiter || /[\\\n[\]]|[^ -~]/.test(delimiter)) return false;
    while (at < script.length && script[at] !== delimiter) {
      const opens = isPattern && script[at] === '[';
      const set = opens ? take(/\[\^?\]?(\[:\w+:\]|(?!\[:\w+:\])[^\]\n])*\]/y) : '';
      if (opens && !set) return false;
      if (/.\[[.=:]/.test(set.replace(/(?!^)\[:\w+:\]/g, ''))) return false;
      if (!set) at += script[at] === '\\' ? 2 : 1;
    }
    return script[at++] === delimiter;
  };

  for (take(/[\s;]*/y); at < script.length; take(/[\s;]*/y)) {
    for (take(/[\d\s$,~+]*/y); script[at] === '/' || script[at] === '\\'; take(/[IM\d \t$,~+]*/y)) {
      if (script[at] === '\\') at++;
      if (!delimited(script[at++], true)) return merge(...found, UNCLEAR);
    }
    take(/[! \t]*/y);
    const command = script[at++] ?? '';
    if (command === 's' || command === 'y') {
      const delimiter = script[at++];
      if (!delimited(delimiter, command === 's') || !delimited(delimiter, false)) return merge(...found, UNCLEAR);
      if (take(/[gpiImMe\d \t]*/y).includes('e')) found.push({ changes: 'runs its text as a command' });
      if (take(/w/y)) write();
    } else if (/[wW]/.test(command)) write();
    else if (/[rR]/.test(command)) found.push({ reads: touch([restOfLine()], 'file') });
    else if (command === 'e') found.push({ changes: 'runs a command', runs: [{ args: [], script: restOfLine() }] });
    else if (command === '#') restOfLine();
    else if (/[aic]/.test(command)) take(/(\\[\s\S]|[^\n])*/y);
    else if (/[:btT]/.test(command)) {
      if (!/^[ \t]*[\w.-]*\}*$/.test(take(/[ \t]*[^\s;]*/y))) return merge(...found, UNCLEAR);
    } else if (/[lqQ]/.test(command)) take(/[ \t]*\d*/y);
    else if (!/[{}=dDFgGhHnNpPxz]/.test(command)) return merge(...found, UNCLEAR);
  }
  return merge(...found);
}
