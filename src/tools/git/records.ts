import path from 'node:path';
import { SAFE_GIT_ARGS } from '../../git/git.ts';
import type { Locate } from '../../os/disk.ts';
import type { Env } from '../../os/env.ts';
import { inside } from '../../os/files.ts';
import { enterOptions, namespaceOf } from '../../os/namespace.ts';
import { signalGroup, startProcess, supervise } from '../../os/process.ts';
import { statOf } from '../files/access.ts';
import { located } from '../files/judged.ts';
import { gitEnvironment } from './environment.ts';

const SEARCH_SECONDS = 30;
const MAX_FIELD_CHARS = 65_536;

export interface Searcher {
  env: Env;
  workspace: string;
  locate?: Locate;
  signal: AbortSignal;
}

/**
 * What git prints, as records whose fields end in `ends`. Git is stopped as soon as the reader has had enough.
 * simple-git can neither do that nor enter a fork's namespace, so this git is started as any other program is.
 * Anywhere but at the workspace's root it is given no repository, since one found there may be the agent's making.
 */
export async function* gitRecords(
  args: string[],
  ends: string[],
  cwd: string,
  searcher: Searcher,
): AsyncGenerator<string[]> {
  const { env, workspace, signal } = searcher;
  const { pid, file: folder } = namespaceOf(located(cwd, searcher));
  const [program = 'git', ...enter] = pid ? ['nsenter', ...enterOptions(pid), 'git'] : [];
  const git = await startProcess(program, [...enter, '-C', folder, ...SAFE_GIT_ARGS, ...args], {
    cwd: '/',
    env: { ...gitEnvironment(env, workspace), ...(cwd !== workspace && { GIT_DIR: '/dev/null' }) },
    input: '',
  });
  let problem = '';
  git.child.stderr.on('data', (chunk) => (problem = (problem + chunk).slice(-1000)));
  const exited = supervise(git, { timeout: SEARCH_SECONDS, signal });
  try {
    yield* recordsOf(git.child.stdout.setEncoding('utf8'), ends);
    const [{ exit_code, timed_out }] = await Promise.all([exited, git.closed]);
    signal.throwIfAborted();
    if (timed_out) throw new Error(`The search took over ${SEARCH_SECONDS} s. Narrow the path or the pattern.`);
    if (exit_code > 1) throw new Error(`The search failed: ${problem.trim()}`);
  } finally {
    signalGroup(git.pid, 'SIGKILL');
  }
}

async function* recordsOf(chunks: AsyncIterable<string>, ends: string[]): AsyncGenerator<string[]> {
  let fields: string[] = [];
  let field = '';
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; ) {
      const end = chunk.indexOf(ends[fields.length] ?? '', at);
      if (field.length < MAX_FIELD_CHARS) field += chunk.slice(at, end < 0 ? undefined : end);
      if (end < 0) break;
      fields.push(field);
      field = '';
      at = end + 1;
      if (fields.length < ends.length) continue;
      yield fields;
      fields = [];
    }
  }
}

/** The folder as a pathspec, if it is part of the repository. One that is ignored, or outside, is searched whole. */
export async function pathspecOf(folder: string, searcher: Searcher): Promise<string | undefined> {
  const relative = inside(searcher.workspace, folder);
  if (relative === undefined || !statOf(path.join(searcher.workspace, '.git'))) return undefined;
  if (relative === '') return '.';
  const ignored = gitRecords(['check-ignore', '--no-index', `./${relative}`], ['\n'], searcher.workspace, searcher);
  for await (const _ of ignored) return undefined;
  return `:(literal)${relative}`;
}
