// What a commit or a push takes is held to the plan before it runs, since the final diff comes too late for a push.
import path from 'node:path';
import { someOf } from '../../core/wording.ts';
import { mayWrite } from '../files/judged.ts';
import type { ToolContext } from '../tool.ts';
import { privateAmong } from './changes.ts';
import type { Writer } from './writer.ts';

/** A git command without `git`, and the folder that it runs in. */
export interface GitStep {
  args: string[];
  cwd?: string;
}

const EVERY_REF = /^(--(all|al|mirror|mirr?o?|branches|tags?)|\+?:|.*\*.*)$/;

/** The files that `add` or `mv` would stage, from the top of the repository. */
export async function filesStaged(git: Writer, { args: [command = '', ...rest], cwd }: GitStep): Promise<string[]> {
  const dryRun = await git.tell(['-c', 'core.quotePath=false', command, '--dry-run', ...rest], cwd);
  const found = dryRun.matchAll(/^(?:add|remove) '(.*)'$|^Renaming (.*) to /gm);
  return Array.from(found, ([, added, moved]) => added ?? moved ?? '');
}

async function filesCommitted(git: Writer, { args, cwd }: GitStep): Promise<string[]> {
  const dryRun = ['commit', '--dry-run', '--porcelain', '-z', '--untracked-files=no', ...args.slice(1)];
  const entries = (await git.tell(['-c', 'status.renames=false', ...dryRun], cwd)).split('\0');
  return entries.filter((entry) => /^\w/.test(entry)).map((entry) => entry.slice(3));
}

/** The commits that a push may send, as a range. Where a source cannot be told yet, it is taken to be HEAD. */
async function rangePushed(git: Writer, [, ...rest]: string[]): Promise<string[]> {
  const refspecs = rest.filter((arg) => !arg.startsWith('-')).slice(1);
  const resolve = async (refspec: string): Promise<string> =>
    (await git.tell(['rev-parse', '--verify', '--quiet', '--end-of-options', refspec.replace(/^\+|:.*/g, '')])).trim();
  const sources = await Promise.all((refspecs.length > 0 ? refspecs : ['HEAD']).map(resolve));
  const every = rest.some((arg) => EVERY_REF.test(arg)) ? ['--branches', '--tags'] : [];
  return [...sources.map((source) => source || 'HEAD'), ...every, '--not', '--remotes'];
}

const outsidePlan = (names: string[], context: ToolContext): string[] =>
  [...new Set(names)].filter((name) => !mayWrite(path.join(context.workspace, name), context));

function refuse(verb: string, names: string[], why: string): void {
  if (names.length > 0) throw new Error(`Nothing was run: it would ${verb} ${someOf(names)}, which ${why}`);
}

/** Each commit counts, since a file that a later one removes is pushed all the same. */
async function checkPush(git: Writer, args: string[], context: ToolContext): Promise<void> {
  const range = await rangePushed(git, args);
  const log = ['log', '--cc', '--root', '--no-renames', '--no-show-signature', ...range];
  const names = (await git.ask([...log, '--format=', '--name-only', '-z'])).split('\0').filter(Boolean);
  const next = 'Ask with request_approval, or do not push.';
  refuse('push commits that change', outsidePlan(names, context), `the plan does not let you change. ${next}`);

  const text = await git.ask([...log, '--format=%B', '--unified=0', '--text', '--no-ext-diff', '--no-textconv']);
  const onRemote = /^-(\w+)/m.exec(await git.ask(['rev-list', '--boundary', ...range]))?.[1] ?? '';
  if (await git.leaks(text, onRemote)) throw new Error('Nothing was run: a commit that it would push holds a secret.');
}

/** Throws if these commands, run in turn, would commit or push a file that the agent may not write, or a secret. */
export async function checkOutgoing(git: Writer, steps: GitStep[], context: ToolContext): Promise<void> {
  const staged: string[] = [];
  for (const step of steps) {
    const [command] = step.args;
    if (command === 'add') staged.push(...(await filesStaged(git, step)));
    if (command === 'push') await checkPush(git, step.args, context);
    if (command !== 'commit') continue;
    const names = [...staged, ...(await filesCommitted(git, step))];
    const next = 'Name your own files in the commit, or use git_commit_safe if you have it.';
    refuse('commit', outsidePlan(names, context), `the plan does not let you change. ${next}`);
    refuse('commit', await privateAmong(names, git, context), `must stay secret. ${next}`);
  }
}
