import fs from 'node:fs';
import path from 'node:path';
import { failed, StageError } from '../core/result.ts';
import { isInside } from '../gate/globs.ts';
import { runProcess } from '../os/process.ts';
import { gitFolders, isGitFolder, readText, withoutCredentials } from './repository.ts';

export interface Copying {
  PATH: string;
  signal: AbortSignal;
}

const FILES_A_CALL = 500;
/** What a repository needs to know its branches and its changes. The objects are borrowed, not copied. */
const GIT_STATE = /^(HEAD|index|sharedindex\..*|refs|packed-refs|reftable|shallow|info)$/;

/** Copies a folder, with its modes, times and links, but without the paths in `omit`. */
export async function copyTree(from: string, to: string, omit: string[], copying: Copying): Promise<void> {
  fs.mkdirSync(to, { recursive: true });
  const whole: string[] = [];
  for (const name of fs.readdirSync(from)) {
    const file = path.join(from, name);
    const within = omit.filter((omitted) => isInside(file, omitted));
    if (within.length === 0 || fs.lstatSync(file).isSymbolicLink()) whole.push(file);
    else if (!within.includes(file)) await copyTree(file, path.join(to, name), within, copying);
  }
  await copyInto(to, whole, copying);
}

/**
 * Without a sandbox the copy lies at another path, so what leads from it back to the checkout must be cut: each
 * `.git` becomes a repository of its own, and absolute links are turned to the copy.
 */
export async function detachCopy(from: string, to: string, repositories: string[], copying: Copying): Promise<void> {
  const inCopy = (file: string): string => path.join(to, path.relative(from, file));
  for (const dotGit of repositories) {
    if (fs.existsSync(path.dirname(inCopy(dotGit)))) await copyRepository(dotGit, inCopy(dotGit), copying);
  }
  for (const link of (await run('find', [to, '-type', 'l', '-lname', '/*', '-print0'], copying)).split('\0')) {
    const target = link && fs.readlinkSync(link);
    if (!isInside(from, target)) continue;
    fs.unlinkSync(link);
    fs.symlinkSync(inCopy(target), link);
  }
}

async function copyRepository(dotGit: string, to: string, copying: Copying): Promise<void> {
  const { own, common } = gitFolders(dotGit);
  if (!isGitFolder(own) || !isGitFolder(common)) return;
  fs.mkdirSync(path.join(to, 'objects/info'), { recursive: true });
  for (const folder of new Set([common, own])) {
    const state = fs.readdirSync(folder).filter((name) => GIT_STATE.test(name));
    await copyInto(
      to,
      state.map((name) => path.join(folder, name)),
      copying,
    );
  }
  const config = withoutCredentials(readText(path.join(common, 'config'))).replace(/^\s*(worktree|bare)\s*=.*/gim, '');
  fs.writeFileSync(path.join(to, 'config'), config);
  fs.writeFileSync(path.join(to, 'objects/info/alternates'), `${path.join(common, 'objects')}\n`);
}

async function copyInto(folder: string, files: string[], copying: Copying): Promise<void> {
  for (let first = 0; first < files.length; first += FILES_A_CALL) {
    await run('cp', ['-pPRf', ...files.slice(first, first + FILES_A_CALL), folder], copying);
  }
}

async function run(program: string, args: string[], { PATH, signal }: Copying): Promise<string> {
  const { exit_code, stdout, stderr } = await runProcess(program, args, { cwd: '/', env: { PATH }, signal });
  if (exit_code === 0) return stdout;
  const cause = stderr.trim().split('\n')[0];
  throw new StageError(
    failed('sandbox', `Cannot copy the workspace (${cause}). Check its permissions, and room in TMPDIR.`),
  );
}
