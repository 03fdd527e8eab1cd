import { type Arg, baseName } from '../arg.ts';
import { type Behaviour, merge, type Program } from '../part.ts';
import { AWK } from './awk.ts';
import { find } from './find.ts';
import { git } from './git.ts';
import { READERS } from './readers.ts';
import { SEARCHERS } from './search.ts';
import { SED } from './sed.ts';
import { fromSpec, type Table } from './spec.ts';
import { SYSTEM } from './system.ts';
import { WRAPPERS } from './wrappers.ts';
import { WRITERS } from './writers.ts';

const SYSTEM_PROGRAM = /^((\/usr(\/local)?)?\/s?bin\/)?[^/]+$/;

/** The project's files choose which version of these runs, and may supply it. */
const PROJECT_SUPPLIED = /^(pnpm|yarn|bundle|rustc|source|\.)$/;

let catalogue: Map<string, Program> | undefined;

function programs(): Map<string, Program> {
  const tables: Table[] = [
    READERS,
    SEARCHERS,
    SYSTEM,
    WRITERS,
    WRAPPERS,
    { find, git, 'sed gsed': SED, 'awk gawk mawk nawk': AWK },
  ];
  return new Map(
    tables
      .flatMap(Object.entries)
      .flatMap(([names, row]) =>
        names.split(' ').map((name: string) => [name, typeof row === 'function' ? row : fromSpec(row)] as const),
      ),
  );
}

/** What a program does with these words. What is not understood is a write. */
export function behaviourOf(program: Arg, args: Arg[], input: Arg | undefined, env: Arg[]): Behaviour {
  if (program.unknown) return { changes: 'runs a program that is only known once it runs' };
  catalogue ??= programs();
  // `mkfs.ext4` and `python3.12` go by their families.
  const name = baseName(program.text).replace(/^(mkfs|python\d|pip\d)\..+/, '$1');
  const model = catalogue.get(name);
  if (!model) return { changes: 'is not a program that is known to be read-only', unknown: true };
  const behaviour = model(args, input, env);
  if (!SYSTEM_PROGRAM.test(program.text))
    return merge({ changes: "runs a program that is not the system's own" }, behaviour);
  const asksAboutIt =
    args.length === 1 && /^--(version|help)$/.test(args[0]?.text ?? '') && !PROJECT_SUPPLIED.test(name);
  return asksAboutIt && !behaviour.floor ? {} : behaviour;
}
