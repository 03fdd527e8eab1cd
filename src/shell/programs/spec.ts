import { ANYTHING, type Arg, HERE } from '../arg.ts';
import { findOption, type Parsed, parseOptions, type Syntax } from '../options.ts';
import { type Behaviour, isSink, merge, type Program, touch, writing } from '../part.ts';

/** A row of the tables: what a program's options and operands do. One that can write is `strict`, or `refuses`. */
export interface ProgramSpec extends Syntax {
  /** Files that it reads, paths whose content it leaves alone (`.` by default), or text. Without it, `more` says. */
  operands?: 'files' | 'names' | 'text';
  /** Options whose value is a file that it reads. */
  reads?: string;
  /** Options whose value is a file that names more files to read. */
  lists?: string;
  /** Options whose value is a file that it writes. */
  writes?: string;
  /** Options that write or run a program, looked for in every word. For a program with too many to be `strict`. */
  refuses?: string;
  /** What a table cannot say. */
  more?: (parsed: Parsed, input: Arg | undefined) => Behaviour;
}

export function fromSpec(spec: ProgramSpec): Program {
  return (args, input) => {
    const { operands, reads = '', lists = '', writes = '', values = '' } = spec;
    const parsed = parseOptions(args, { ...spec, values: `${values} ${reads} ${lists} ${writes}` });
    const written = parsed.values(writes).filter((target) => !isSink(target));
    const refused = spec.refuses && findOption(args, spec.refuses);
    // An option that cannot be seen may name a file too.
    const unseen = parsed.has(lists) || (parsed.doubt && operands !== 'text') ? [ANYTHING] : [];
    return merge(
      written.length > 0 ? writing(written) : {},
      spec.more?.(parsed, input) ?? {},
      { changes: refused && `writes a file or runs a program through ${refused}` },
      { changes: spec.strict || spec.refuses ? parsed.doubt : undefined },
      { reads: touch([...parsed.values(reads), ...(operands === 'files' ? parsed.operands : [])], 'file') },
      { reads: operands === 'names' ? touch(orHere(parsed.operands), 'name') : [] },
      { reads: touch(unseen, 'file') },
    );
  };
}

/** Keys may hold several names, for programs that share a row. */
export type Table = Record<string, ProgramSpec | Program>;

export const orHere = (paths: Arg[]): Arg[] => (paths.length > 0 ? paths : [HERE]);

/** For a filter that, with no other options than these, prints some of its input's lines unchanged. */
export const passesLines =
  (options: string) =>
  (parsed: Parsed, input: Arg | undefined): Behaviour => ({
    prints: parsed.operands.length === 0 && !parsed.doubt && parsed.only(options) ? someOf(input) : undefined,
  });

export const someOf = (input: Arg | undefined): Arg | undefined =>
  input?.listing && { ...input, listing: { ...input.listing, narrowed: true } };
