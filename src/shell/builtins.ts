import { posix } from 'node:path';
import { ANYTHING, type Arg } from './arg.ts';
import { LONGEST_PATH, type ShellState, type WalkContext } from './context.ts';
import { parseOptions } from './options.ts';
import { type Behaviour, touch } from './part.ts';
import { affectsExecution, assign, nameOf, settingOf } from './variables.ts';

type BuiltinResult = Behaviour & { states?: ShellState[] };

/** The commands that act on the shell itself. */
export const BUILTINS = new Map<string, (args: Arg[], state: ShellState, context: WalkContext) => BuiltinResult>([
  ['cd', changeFolder],
  [
    'pushd',
    (args, state, context) => changeFolder(/^[^+-]/.test(args[0]?.text ?? '') ? args : [ANYTHING], state, context),
  ],
  ['popd', (_, state) => ({ states: [{ ...state, cwd: undefined }] })],
  ['pwd', (args, { cwd }) => ({ prints: cwd === undefined || args.length > 0 ? undefined : { text: cwd } })],
  ['export', (args, state, context) => setVariables(args, state, context, true)],
  [
    'unset',
    (args, state, context) =>
      setVariables(
        args.map((name) => settingOf(name.text, ANYTHING)),
        state,
        context,
      ),
  ],
  ['read', read],
  ['set', set],
]);

/** Takes `NAME=value` words. */
export function setVariables(
  settings: Arg[],
  state: ShellState,
  context: WalkContext,
  exported = false,
): BuiltinResult {
  let next = state;
  for (const setting of settings) {
    const name = nameOf(setting);
    const value = { ...setting, text: setting.text.slice(name.length + 1) };
    next = assign(next, name, context.looping || name === setting.text ? ANYTHING : value, exported);
  }
  const significant = settings.find(affectsExecution);
  return { states: [next], changes: significant && `sets ${nameOf(significant)}, which can change what commands run` };
}

/** The absolute path of a word, where both it and the folder are known. */
export function locate(cwd: string | undefined, path: Arg): string | undefined {
  if (path.unknown || (cwd === undefined && !path.text.startsWith('/'))) return undefined;
  const full = path.text.startsWith('/') ? path.text : `${cwd}/${path.text}`;
  return full.length > LONGEST_PATH ? undefined : full;
}

function changeFolder(args: Arg[], state: ShellState, context: WalkContext): BuiltinResult {
  const [first, ...rest] = args[0]?.text === '--' ? args.slice(1) : args;
  const target = rest.length > 0 || first?.text.startsWith('-') ? ANYTHING : (first ?? { text: context.home });
  const path = locate(state.cwd, target);
  if (path === undefined) return { reads: touch([target], 'name'), states: [{ ...state, cwd: undefined }] };
  // Bash tries the path with `..` taken out of its text, and then the path as the disk sees it.
  const cwd = [posix.resolve(path), context.folders.realpath(path)].find((folder) => context.folders.isFolder(folder));
  const moved = { ...state, cwd: context.looping ? undefined : (cwd ?? posix.resolve(path)) };
  return { reads: touch([{ text: cwd ?? path }], 'name'), states: cwd ? [moved] : [moved, state] };
}

function read(args: Arg[], state: ShellState, context: WalkContext): BuiltinResult {
  const parsed = parseOptions(args, { strict: true, flags: '-rs', values: '-adnNptu' });
  const names = [...parsed.operands, ...parsed.values('-a')];
  const wholeLine = names.length === 1 && !parsed.has('-anNu') && parsed.values('-d').every(({ text }) => text === '');
  const value = wholeLine && context.input?.value.listing ? context.input.value : ANYTHING;
  const { changes } = setVariables(
    names.map((name) => settingOf(name.text, ANYTHING)),
    state,
    context,
  );
  const next = names.reduce((before, name) => assign(before, name.text, value), state);
  return { changes: parsed.doubt ?? changes, states: [next] };
}

function set(args: Arg[]): BuiltinResult {
  const harmless = /^( [-+][euxv]*(o (pipefail|errexit|nounset|xtrace))?(?<![-+]))*$/;
  return harmless.test(args.map(({ text }) => ` ${text}`).join('')) ? {} : { changes: 'changes how the shell behaves' };
}
