import { ANYTHING, type Arg, ORDINARY } from './arg.ts';
import type { ShellState, WalkContext } from './context.ts';

/** Settings that change only how output looks, so an approved command may be given them unlisted. */
const COSMETIC =
  /^((CI|NO_COLOR|FORCE_COLOR|CLICOLOR(_FORCE)?|COLUMNS|LINES|TERM|TZ|LANG|LC_[A-Z]+|NODE_ENV|NODE_NO_WARNINGS|DEBUG|VERBOSE|RUST_BACKTRACE|RUST_LOG|CARGO_TERM_COLOR|PYTHON(UNBUFFERED|DONTWRITEBYTECODE|HASHSEED))=[\w.,:*+-]*|TZ=\w+(\/[\w+-]+)+|(GIT_)?PAGER=(cat)?)$/;

/** Names that bash, the loader or a program in the tables acts on. Some, like RANDOM, evaluate what they are given. */
const AFFECTS_EXECUTION =
  /^(IFS|ENV|HOME|(OLD)?PWD|SHELL|PS\d|PROMPT_COMMAND|S?RANDOM|SECONDS|LINENO|OPTIND|E?UID|PPID|FUNCNEST|POSIXLY_CORRECT|_POSIX2_VERSION|TMPDIR|TAPE|MAGIC|GZIP|BZIP2?|XZ_\w+|ZSTD_\w+|UNZIP\w*|ZIPINFO\w*|E?F?GREP|VISUAL|(BASH|HIST|LD_|DYLD_|GLIBC_|MALLOC_|GIT_|SSH_|XDG_|LESS|AWK|GAWK|PYTHON|NODE_|PERL|RUBY|JAVA|OPENSSL|PIP_|PYENV)\w*|\w*(PATH|OPTS?|OPTIONS|PAGER|EDITOR|IGNORE|CONFIG\w*))$|^npm_/;

/** Bash fills these in itself, from text that the script can choose. */
const FILLED_BY_BASH = /^([^A-Za-z].*|BASH.*|REPLY|MAPFILE|OPTARG|OLDPWD|DIRSTACK|FUNCNAME|IFS|PS\d)$/;

export const nameOf = (setting: Arg): string => setting.text.replace(/=.*/s, '');

export const isCosmetic = (setting: Arg): boolean => COSMETIC.test(setting.text);

/** Whether `NAME=value` can make even a read-only command run something else. */
export const affectsExecution = (setting: Arg): boolean =>
  !isCosmetic(setting) && (AFFECTS_EXECUTION.test(nameOf(setting)) || !/^[A-Za-z_]\w*$/.test(nameOf(setting)));

export const settingOf = (name: string, value: Arg): Arg => ({ text: `${name}=${value.text}`, unknown: value.unknown });

export function lookUp(name: string, state: ShellState, context: WalkContext): Arg {
  const assigned = name === '_' ? undefined : state.variables.get(name)?.value;
  if (assigned) return assigned;
  if (name === 'HOME') return { text: context.home };
  if (name === 'PWD') return state.cwd === undefined ? ANYTHING : { text: state.cwd };
  return FILLED_BY_BASH.test(name) && !/^[?$#!]$/.test(name) ? ANYTHING : ORDINARY;
}

export function assign(state: ShellState, name: string, value: Arg, exported?: boolean): ShellState {
  const before = state.variables.get(name);

  return { ...state, variables: new Map(state.variables).set(name, { value, exported: exported || before?.exported }) };
}

/** What a program may inherit. A name in capitals may be in the environment already, and so needs no `export`. */
export function inherited(state: ShellState): Arg[] {
  return [...state.variables]
    .filter(([name, { exported, given }]) => !given && (exported || /^[A-Z][A-Z\d_]+$|_proxy$/.test(name)))
    .map(([name, { value }]) => settingOf(name, value));
}
