import { posix } from 'node:path';
import { clip } from '../core/wording.ts';
import { analyse } from '../shell/analyse.ts';
import { type Arg, baseName, GAP, spell } from '../shell/arg.ts';
import { locate } from '../shell/builtins.ts';
import { isSink, type Part, type Touch } from '../shell/part.ts';
import type { Call, Effect, GateContext } from './call.ts';
import { absolute } from './globs.ts';
import type { Category } from './policy.ts';

/** A path that a step uses. */
export interface PathAccess extends Omit<Touch, 'arg'> {
  /** As the call spelled it. */
  shown: string;
  /** The real path. Missing where only the running command will know it. */
  path?: string;
  /** The absolute path before symlinks are followed, as far as it is known. */
  written?: string;
  /** The glob that found it, as an absolute path. */
  glob?: string;
  /** It stands for the paths that another command lists below it. */
  listed?: boolean;
  /** `paths.allow` does not apply to it. */
  exempt?: boolean;
}

/** The unit that the gate judges: one effect of a tool, or one part of a script. */
export interface CallStep {
  effect?: Effect;
  part?: Part;
  /** All the parts of its script. */
  script?: Part[];
  /** How messages refer to the step. */
  label: string;
  /** Why it is not a read. */
  changes?: string;
  /** Why it cannot be judged. */
  problem?: string;
  /** The `confirm` categories that it falls under. */
  categories: Category[];
  reads: PathAccess[];
  writes: PathAccess[];
}

export function stepsOf({ tool_id, effects }: Call, context: GateContext): CallStep[] {
  const steps = effects.flatMap((effect) =>
    stepsOfEffect(effect, tool_id, context).map((step) => ({ ...step, effect })),
  );
  return (steps.length > 0 ? steps : [{ label: tool_id }]).map((step) => ({
    categories: [],
    reads: [],
    writes: [],
    ...step,
  }));
}

type PartialStep = Partial<CallStep> & { label: string };

function stepsOfEffect(effect: Effect, tool_id: string, context: GateContext): PartialStep[] {
  const file = (path: string): PathAccess[] =>
    resolve({ arg: { text: absolute(path, context) }, reach: 'file' }, '/', context).map((access) => ({
      ...access,
      shown: path,
    }));
  switch (effect.kind) {
    case 'read':
      return [{ label: `Reading ${effect.path}`, reads: file(effect.path) }];
    case 'write':
      return [
        {
          label: `Writing ${effect.path}`,
          changes: 'changes a file',
          categories: ['write'],
          writes: file(effect.path),
        },
      ];
    case 'reach':
      return [{ label: `Reaching ${effect.host ?? 'the search provider'}` }];
    case 'remember':
      return [{ label: tool_id, changes: 'changes what is remembered', categories: ['memory'] }];
    case 'mcp':
      return [{ label: tool_id, changes: effect.readOnly ? undefined : 'is not marked as read-only' }];
    case 'git':
      return stepsOfCommand(['git', ...effect.args], context.workspace, 'git', context);
    case 'run': {
      const cwd = context.disk.realpath(absolute(effect.cwd ?? '.', context));
      const steps = stepsOfCommand(effect.script, cwd, 'bash', context);
      const start: PathAccess = { shown: effect.cwd ?? '.', path: cwd, reach: 'name' };
      const [first = { label: 'An empty command' }, ...rest] = steps;
      return [effect.cwd ? { ...first, reads: [start, ...(first.reads ?? [])] } : first, ...rest];
    }
  }
}

function stepsOfCommand(
  command: string | string[],
  cwd: string,
  category: Category,
  context: GateContext,
): PartialStep[] {
  const { parts, problem } = analyse(command, { cwd, home: context.home, folders: context.disk });
  const steps = parts.map((part): PartialStep => {
    const accesses = (touches: Touch[] = []): PathAccess[] =>
      touches.flatMap((one) => resolve(one, one.fromTop ? context.workspace : part.cwd, context));
    const own = part.kind === 'redirect' ? 'write' : category;
    return {
      part,
      script: parts,
      label: `\`${labelOf(part.words)}\``,
      changes: part.changes,
      categories: part.flagged?.length ? [own, 'git'] : [own],
      reads: accesses(part.reads?.filter(({ arg }) => !holdsNothing(arg))),
      writes: accesses(part.writes),
    };
  });
  return problem ? [...steps, { label: 'The command', changes: problem, problem }] : steps;
}

/** Streams and a command's own namespace links hold no data, so the path policy skips them. */
const holdsNothing = (arg: Arg): boolean =>
  isSink(arg) || /^(-|\/dev\/(stdin|u?random)|\/proc\/self\/ns\/[a-z]+)$/.test(arg.text);

const labelOf = (words: Arg[]): string => clip(spell(words), 120);

function resolve({ arg, ...how }: Touch, cwd: string | undefined, context: GateContext): PathAccess[] {
  if (arg.listing) {
    const { roots, narrowed, ...filter } = arg.listing;
    const whole = how.reach !== 'name' && !(how.removes && narrowed);
    // Of a listing of a listing, only the inner one's filter is kept, which errs towards more files.
    return roots
      .flatMap((root) => resolve({ ...how, arg: root, reach: whole ? 'tree' : 'name', filter }, cwd, context))
      .map((access) => ({ ...access, listed: true }));
  }
  const shown = labelOf([arg]);
  const full = locate(cwd, arg);
  if (full === undefined || full.includes(GAP)) return [{ ...how, shown, written: /^\/[^\0]*\//.exec(arg.text)?.[0] }];
  const { realpath } = context.disk;
  // Deleting a symlink leaves its target alone.
  const link = how.removes && !/(^|\/)\.{0,2}$/.test(full);
  const path = link ? posix.join(realpath(posix.dirname(full)), baseName(full)) : realpath(full);
  return [{ ...how, shown, path, written: posix.resolve(full), glob: arg.glob && locate(cwd, arg.glob) }];
}
