import type { Arg, Filter } from './arg.ts';

/** A path that a command uses: only its `name` and size, the `file`'s content, or a whole `tree`. */
export interface Touch {
  arg: Arg;
  reach: 'name' | 'file' | 'tree';
  filter?: Filter;
  /** The path starts from the top of the repository, wherever the command runs. */
  fromTop?: boolean;
  /** For a write: the target is deleted. */
  removes?: boolean;
}

/** What a command does by itself. With no `changes`, it is proved to be read-only. */
export interface Effects {
  /** Why it is not a read, to follow the command in a sentence. */
  changes?: string;
  /** That is only because nothing is known of the program. */
  unknown?: boolean;
  reads?: Touch[];
  writes?: Touch[];
  /** The damage to the machine that it would do. */
  floor?: string;
  /** A git operation that nothing can allow. */
  blocked?: string;
  /** Git operations that the plan must list as such. */
  flagged?: string[];
  /** It prints git's configuration, where a checkout keeps its token. */
  showsGitConfig?: boolean;
}

/** Another command that a wrapper runs: its words, or a script with its `$0`, `$1` and so on. */
export interface Inner {
  args: Arg[];
  script?: Arg;
  /** `NAME=value` words. */
  env?: Arg[];
  cwd?: Arg;
  /** The wrapper itself consumes the input. */
  noInput?: boolean;
  /** The wrapper limits it: to a user, a namespace or a lock. */
  confined?: boolean;
}

export interface Behaviour extends Effects {
  runs?: Inner[];
  /** Its output, where something is known of it. */
  prints?: Arg;
}

/** A model of one program. `input` is what arrives on stdin, if anything does, and `env` what the script sets. */
export type Program = (args: Arg[], input: Arg | undefined, env?: Arg[]) => Behaviour;

/** One thing that a script does: a command, a redirection, or `syntax` that the gate cannot see through. */
export interface Part extends Effects {
  kind: 'command' | 'redirect' | 'syntax';
  /** A redirection has its operator and its target. */
  words: Arg[];
  /** Absolute. Missing where the script has gone to a folder that is not known. */
  cwd?: string;
  /** The `NAME=value` settings that the script gives it. */
  env: Arg[];
  /** The source text of the pipe or here-document that feeds it. */
  input?: string;
  /** The earlier parts of its pipeline. */
  upstream: Part[];
  /** It runs under a wrapper that limits it. */
  confined?: boolean;
  /** It runs only if each of these holds. */
  guards?: Guard[];
  /** The parser's complaint. Bash might read such a script differently, so nothing allows it. */
  malformed?: string;
}

/** The way that an earlier command must end for a later one to run, as in `a && b` or `if a; then b; fi`. */
export interface Guard {
  text: string;
  parts: Part[];
  succeeded: boolean;
  /** It is one plain command, so its parts say all there is to it. */
  simple: boolean;
}

export function merge(...all: Behaviour[]): Behaviour {
  return {
    ...Object.assign({}, ...all),
    changes: all.find((one) => one.changes)?.changes,
    reads: all.flatMap((one) => one.reads ?? []),
    writes: all.flatMap((one) => one.writes ?? []),
    runs: all.flatMap((one) => one.runs ?? []),
  };
}

export const touch = (args: Arg[], reach: Touch['reach'], more?: Partial<Touch>): Touch[] =>
  args.map((arg) => ({ arg, reach, ...more }));

export const writing = (args: Arg[], reach: Touch['reach'] = 'file', more?: Partial<Touch>): Behaviour => ({
  changes: 'writes files',
  writes: touch(args, reach, more),
});

/** Devices that may be read and written freely. */
export const isSink = (arg: Arg): boolean => /^\/dev\/(null|zero|stdout|stderr|tty|fd\/[12])$/.test(arg.text);
