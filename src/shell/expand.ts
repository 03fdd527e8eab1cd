import { forEachChild, type ParameterExpansionPart, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { ANYTHING, type Arg, GAP, knownText, ORDINARY } from './arg.ts';
import { expandBraces } from './braces.ts';
import { type ShellState, spend, unclear, type WalkContext } from './context.ts';
import { expandGlob, hasGlob, quote, unquote } from './glob.ts';
import { lookUp } from './variables.ts';

/** Marks a pair of quotes, which keeps an empty word from vanishing. */
const QUOTES = '\u0001';

/** A word part-way through expansion: quoted characters are escaped with backslashes, and gaps are listed. */
interface PartialWord {
  text: string;
  gaps: Arg[];
}

/** The words that bash would make of one: braces, `~`, variables, substitutions, splitting and globs. */
export function expandWord(word: Word, state: ShellState, context: WalkContext): Arg[] {
  const { text, gaps } = draft(partsOf(word), false, state, context);
  const braced = word.parts?.some((part) => part.type === 'BraceExpansion');
  // Braces come first in bash, so they can put a variable's name together.
  const choices = braced && /\$(\w*[{,}])/.test(word.text.replace(/\$\{\w+\}/g, '')) ? undefined : expandBraces(text);
  if (!choices) return [{ ...ANYTHING, loose: true }];
  spend(context, choices.length);
  return choices
    .flatMap((choice) => expandTilde(choice, context).match(/(\\.|[^ \t\n])+/gs) ?? [])
    .flatMap((field) => finish({ text: field.replaceAll(QUOTES, ''), gaps }, state, context));
}

/** A word where bash neither splits nor globs: an assignment's value, a here-document, a test's operand. */
export function expandValue(word: Pick<Word, 'text' | 'parts'>, state: ShellState, context: WalkContext): Arg {
  const { text, gaps } = draft(partsOf(word), true, state, context);
  return withGaps(unquote(expandTilde(text, context).replaceAll(QUOTES, '')), gaps, false);
}

/** Walks the substitutions below a node whose own value is of no use. */
export function walkSubstitutions(node: SyntaxNode, state: ShellState, context: WalkContext): void {
  forEachChild(node, (child) => {
    if (child.type === 'Script') context.walk(child, state, context);
    else walkSubstitutions(child, state, context);
  });
}

const partsOf = ({ text, parts }: Pick<Word, 'text' | 'parts'>): readonly WordPart[] =>
  parts ?? [{ type: 'Literal', text, value: text, pos: 0, end: 0 }];

function draft(parts: readonly WordPart[], whole: boolean, state: ShellState, context: WalkContext): PartialWord {
  const gaps: Arg[] = [];
  const insert = (value: Arg, quoted: boolean): string => {
    spend(context, value.text.length / 100);
    if (value.unknown) gaps.push({ ...value, loose: !quoted || value.loose });
    return quoted ? quote(value.text) : value.text.replace(/[\\{},~]/g, '\\$&');
  };
  const opaque = (part: WordPart, changes: string): string => {
    unclear(context, state, part.text, changes);
    walkSubstitutions(part, state, context);
    return insert(ANYTHING, false);
  };
  const literal = (part: WordPart, value: string): string =>
    value.includes(GAP) || value.includes(QUOTES) ? opaque(part, 'holds a control character') : quote(value);
  const render = (part: WordPart, quoted: boolean): string => {
    switch (part.type) {
      case 'Literal':
        if (/`|\$[([{]/.test(part.text.replace(/\\\n/g, '').replace(/\\./gs, '_')))
          return opaque(part, 'hides an expansion');
        return quoted
          ? quote(part.value)
          : part.text.replace(/\\(.|$)/gs, (pair, char) => (char === '\n' ? '' : char ? pair : '\\\\'));
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return QUOTES + literal(part, part.value);
      case 'DoubleQuoted':
      case 'LocaleString':
        return QUOTES + part.parts.map((child) => render(child, true)).join('');
      case 'Glob':
        return part.parts ? `[${part.parts.map((child) => render(child, false)).join('')}]` : part.text;
      case 'BraceExpansion':
        return part.parts ? `{${part.parts.map((child) => render(child, false)).join('')}}` : part.text;
      case 'SimpleExpansion':
        return insert(variable(part.text.slice(1), state, context), quoted || whole);
      case 'ParameterExpansion': {
        const value = parameter(part, state, context);
        return value ? insert(value, quoted || whole) : opaque(part, 'is an expansion that can assign or run code');
      }
      case 'CommandExpansion': {
        if (part.text.startsWith('${')) return opaque(part, 'runs in the shell itself');
        const { prints = ANYTHING } = context.walk(part.script, state, { ...context, looping: false });
        return insert({ ...prints, text: prints.text.replace(/\n+$/, '') }, quoted || whole);
      }
      case 'ProcessSubstitution': {
        const input = part.operator === '>' ? { value: ANYTHING, source: context.source } : context.input;
        context.walk(part.script, state, { ...context, input, looping: false });
        return part.operator === '>' ? '/dev/stdout' : '/dev/stdin';
      }
      case 'ArithmeticExpansion':
        return opaque(part, 'is arithmetic, which can run code');
      case 'ExtendedGlob':
        return opaque(part, 'is an extended glob');
    }
  };
  return { text: parts.map((part) => render(part, false)).join(''), gaps };
}

const variable = (name: string, state: ShellState, context: WalkContext): Arg =>
  name === '@' ? { ...lookUp(name, state, context), loose: true } : lookUp(name, state, context);

/** Nothing for the forms that assign, or that evaluate text as arithmetic or as a prompt. */
function parameter(part: ParameterExpansionPart, state: ShellState, context: WalkContext): Arg | undefined {
  const { operation, prefix, index } = part;
  if (prefix === '!' || index || !/^(\w+|[@*?$#!-])$/.test(part.parameter)) return undefined;
  const value = variable(part.parameter, state, context);
  if (!operation) return prefix === '#' ? ORDINARY : value;
  const plain = ['Default', 'Remove', 'Replace', 'CaseModification'].includes(operation.type);
  // Quotes nest differently in here, so anything that could be a substitution is left to the caller.
  if (!plain || operation.operator.endsWith('=') || /[`(]|\$[[{]/.test(part.text.slice(2))) return undefined;
  const settled = operation.type === 'Default' && !operation.operator.endsWith('+') && !value.unknown && value.text;
  return settled ? value : { ...ANYTHING, loose: value.loose };
}

function expandTilde(text: string, context: WalkContext): string {
  return text.replace(/^(\w+=)?~([\w+-]*)(?=\/|$)/, (_, name = '', user) => {
    if (user === '') return name + quote(context.home);
    if (/^[+\d-]/.test(user)) return name + GAP;
    return name + (user === 'root' ? '/root' : `/home/${user}`);
  });
}

function finish({ text, gaps }: PartialWord, state: ShellState, context: WalkContext): Arg[] {
  const arg = withGaps(unquote(text), gaps, true);
  if (!hasGlob(text)) return [arg];
  const glob = { text: arg.text };
  const cwd = text.startsWith('/') ? '/' : state.cwd;
  if (arg.unknown || cwd === undefined)
    return [{ ...arg, unknown: arg.unknown ?? 'ordinary', listing: undefined, loose: true }];
  const matches = expandGlob(text, cwd, context);
  if (!matches) return [{ ...arg, unknown: 'any', loose: true, glob }];
  return (matches.length > 0 ? matches : [arg.text]).map((match) => ({ text: match, glob }));
}

function withGaps(text: string, gaps: Arg[], splits: boolean): Arg {
  if (!text.includes(GAP)) return { text };
  const [only] = gaps;
  const loose = splits && gaps.some((gap) => gap.loose);
  if (only && text === GAP) return gaps.length === 1 ? { ...only, loose } : { ...ANYTHING, loose };
  // A file's name is ordinary as a word of its own, but inside a longer word it could be anything.
  const ordinary = only && gaps.every((gap) => gap.unknown === 'ordinary' && !gap.listing);
  return ordinary
    ? { text, unknown: 'ordinary', loose: loose && knownText({ text }) === '' }
    : { text, unknown: 'any', loose };
}
