import { ANYTHING, type Arg } from '../arg.ts';
import { type Behaviour, isSink, merge, touch, writing } from '../part.ts';
import { scanProgram } from './program-text.ts';
import type { ProgramSpec } from './spec.ts';

const GIVES_PROGRAM = '-e --source';

export const AWK: ProgramSpec = {
  strict: true,
  ordered: true,
  flags: '-bcPrS --posix --re-interval --sandbox --traditional',
  values: `${GIVES_PROGRAM} -Fiv --assign --field-separator --include`,
  more: (parsed) => {
    const operands = [...parsed.operands];
    const programs = parsed.has(GIVES_PROGRAM) ? parsed.values(GIVES_PROGRAM) : operands.splice(0, 1);
    const files = operands.filter(({ text }) => !/^[A-Za-z_]\w*=/.test(text));
    // What gawk is told to include is nearly always `inplace`.
    return merge(parsed.has('-i --include') ? writing(files) : {}, scanProgram(programs, scanAwk), reading(files));
  },
};

const UNCLEAR: Behaviour = { changes: 'has a program that is not known to be read-only' };
const TOKEN =
  /[ \t\r]+|\\\n|#[^\n]*|"(\\[\s\S]|[^"\\\n])*"|[A-Za-z_]\w*|\d+\.?\d*([eE]\d+)?|\|\||&&|\+\+|--|>>|[<>]=|[\s\S]/y;
/** Each character can be matched in only one way, so that it never backtracks far. */
const REGEX = /\/(\\.|\[(\^|(?!\^))(\]|(?!\]))(\[:\w+:\]|\\.|(?!\[:\w+:\])[^\]\\\n])*\]|[^/\\[\n])*\//y;
const BEFORE_REGEX = /^([-\n{};(,!~=<>&|?:+*%^[/]|&&|\|\||[<>]=|print|printf|return|case|do|else|exit)$/;

/** gawk opens a connection for a file named `/inet/…`. */
const reading = (files: Arg[]): Behaviour => ({
  changes: files.some(({ text }) => text.startsWith('/inet')) ? 'uses the network' : undefined,
  reads: touch(files, 'file'),
});

/** A program does more than read only through `system`, pipes, `print >` and gawk's `@`. */
function scanAwk(program: string): Behaviour {
  if (!/system|getline|ARGV|SYMTAB|[|>@]/.test(program.replaceAll('\\\n', ''))) return {};
  const tokens = tokenise(program);
  if (!tokens) return UNCLEAR;
  const found: Behaviour[] = [];
  /** The string at this place, if it is the whole expression. */
  const literal = (at: number): Arg | undefined =>
    /^"[^\\]*"$/.test(tokens[at] ?? '') && /^[\n;})>]?$/.test(tokens[at + 1] ?? '')
      ? { text: (tokens[at] as string).slice(1, -1) }
      : undefined;
  const runs = (script?: Arg): Behaviour => ({ changes: 'runs a command', runs: script ? [{ args: [], script }] : [] });
  let depth = 0;
  let printDepth: number | undefined;
  let getting = false;
  for (const [at, token] of tokens.entries()) {
    if (token === '(' || token === '[') depth++;
    else if (token === ')' || token === ']') depth--;
    else if (token === 'print' || token === 'printf') printDepth = depth;
    else if (token === 'getline') getting = true;
    else if (token === 'system') found.push(runs(literal(at + 2)));
    else if (token === '|') found.push(runs(literal(at + 1)));
    else if (token === '@' || token === 'ARGV' || token === 'SYMTAB') found.push(UNCLEAR);
    else if (token === '<' && getting) found.push(literal(at + 1) ? reading([literal(at + 1) as Arg]) : UNCLEAR);
    else if (token === '>>' || (token === '>' && printDepth !== undefined && depth <= printDepth)) {
      const target = literal(at + 1) ?? ANYTHING;
      if (!isSink(target)) found.push(writing(target.unknown ? [] : [target]));
    } else if (
      /^[;}]$/.test(token) ||
      (token === '\n' && depth === 0 && !/^([,?:\n]|&&|\|\|)$/.test(tokens[at - 1] ?? ''))
    ) {
      printDepth = undefined;
      getting = false;
    }
  }
  return merge(...found);
}

/** Nothing where versions of awk could disagree on whether a `/` starts a pattern, or on where that ends. */
function tokenise(program: string): string[] | undefined {
  const tokens: string[] = [];
  const opened: string[] = [];
  let closed = '';
  for (let at = 0; at < program.length; ) {
    const previous = tokens.at(-1) ?? '\n';
    const slash = program[at] === '/';
    if (
      slash &&
      (/^(\+\+|--|length|getline|in|\$)$/.test(previous) || (previous === ')' && /^(if|while|for)$/.test(closed)))
    )
      return undefined;
    const pattern = slash && BEFORE_REGEX.test(previous) ? REGEX : TOKEN;
    pattern.lastIndex = at;
    const token = pattern.exec(program)?.[0];
    if (!token || token === '"' || token === '\\') return undefined;
    if (pattern === REGEX && token.slice(1, -1).replace(/\\./g, '').includes('/')) return undefined;
    if (/^\d/.test(token) && /\w/.test(program[at + token.length] ?? '')) return undefined;
    if (token === '\\\n' && /\w/.test(program[at - 1] ?? '')) return undefined;
    at += token.length;
    if (token === '(') opened.push(previous);
    if (token === ')') closed = opened.pop() ?? '';
    if (!/^([ \t\r#]|\\\n)/.test(token)) tokens.push(token);
  }
  return tokens;
}
