import { type Arg, mayBeOption, spell } from './arg.ts';

/** How a program reads its options. Each field is a list such as `-abc --all`, where `-abc` is three options. */
export interface Syntax {
  flags?: string;
  /** Options that take a value. */
  values?: string;
  /** Options whose value, if any, is attached, as with `sed -i.bak`. */
  optional?: string;
  /** An option that is not listed is not understood. */
  strict?: boolean;
  /** The first operand ends the options, as for a wrapper. */
  ordered?: boolean;
}

export interface Parsed {
  operands: Arg[];

  /** Each option by its full name. */
  given: { name: string; value?: Arg }[];
  has(names: string): boolean;
  /** Whether no other options were given. */
  only(names: string): boolean;
  values(names: string): Arg[];
  /** Why the program may read these words otherwise. */
  doubt?: string;
}

const lists = new Map<string, string[]>();

function namesIn(list = ''): string[] {
  let names = lists.get(list);
  if (!names) {
    names = (list.match(/\S+/g) ?? []).flatMap((word) =>
      word.startsWith('--') ? word : [...word.slice(1)].map((letter) => `-${letter}`),
    );
    lists.set(list, names);
  }
  return names;
}

/** Reads words as getopt_long does: bundled, abbreviated, and with values attached or apart. */
export function parseOptions(args: Arg[], syntax: Syntax): Parsed {
  const [flags, values, optional] = [namesIn(syntax.flags), namesIn(syntax.values), namesIn(syntax.optional)];
  const known = [...values, ...optional, ...flags];
  const rest = [...args].reverse();
  const parsed: Parsed = {
    operands: [],

    given: [],
    has: (names) => parsed.given.some(({ name }) => namesIn(names).includes(name)),
    only: (names) => parsed.given.every(({ name }) => namesIn(names).includes(name)),
    values: (names) => parsed.given.flatMap(({ name, value }) => (value && namesIn(names).includes(name) ? value : [])),
  };
  const record = (name: string, attached: Arg | undefined, takesNext: boolean): void => {
    const value = attached ?? (takesNext ? rest.pop() : undefined);
    if (value?.loose && (!attached || value.unknown === 'any'))
      parsed.doubt ??= `has a value for ${name} that may be several words or none`;
    if (syntax.strict && !known.includes(name))
      parsed.doubt ??= `has the option ${name}, which is not known to be read-only`;
    parsed.given.push({ name, value });
  };

  for (let arg = rest.pop(); arg; arg = rest.pop()) {
    if (mayBeOption(arg)) parsed.doubt ??= `has a word, ${spell([arg])}, that may turn out to be an option`;
    const { text } = arg;
    if (text === '--') break;
    if (text.startsWith('--')) {
      const [written = ''] = text.split('=', 1);
      const matches = known.includes(written) ? [written] : known.filter((name) => name.startsWith(written));
      const attached = written === text ? undefined : { ...arg, text: text.slice(written.length + 1) };
      // Where the list is partial, what looks like an abbreviation may be a flag in its own right.
      const sure = matches[0] === written || (syntax.strict === true && matches.length === 1);
      for (const name of matches.length > 0 ? matches : [written])
        record(name, attached, sure && values.includes(name));
    } else if (text.startsWith('-') && text.length > 1) {
      for (let at = 1; at < text.length; at++) {
        const name = `-${text[at]}`;
        const takes = values.includes(name) || optional.includes(name);
        const attached = takes && at + 1 < text.length ? { ...arg, text: text.slice(at + 1) } : undefined;
        record(name, attached, values.includes(name));
        if (takes) break;
      }
    } else {
      parsed.operands.push(arg);
      if (syntax.ordered) break;
    }
  }
  parsed.operands = parsed.operands.concat(rest.reverse());
  return parsed;
}

/** The first word that could be one of these options, wherever it stands. For programs with too many to list. */
export function findOption(args: Arg[], list: string): string | undefined {
  const names = namesIn(list);
  return args
    .map(({ text }) => text.split('=', 1)[0] as string)
    .find((word) =>
      word.startsWith('--')
        ? word.length > 2 && names.some((name) => name.startsWith(word))
        : word.startsWith('-') && [...word.slice(1)].some((letter) => names.includes(`-${letter}`)),
    );
}
