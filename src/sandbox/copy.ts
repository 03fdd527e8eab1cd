import fs from 'node:fs';
import path from 'node:path';
import { failed, StageError } from '../core/result.ts';
import { isInside } from '../gate/globs.ts';
import { runProcess } from '../os/process.ts';
import { gitFolders, isGitFolder, readText, withoutCredentials } from '../os/repository.ts';

export interface CopyOptions {
  PATH: string;
  signal?: AbortSignal;
}

const FILES_A_CALL = 500;
/** What a repository needs to know its branches and its changes. The objects are borrowed, not copied. */
const GIT_STATE = /^(HEAD|index|sharedindex\..*|refs|packed-refs|reftable|shallow|info)$/;

/** Copies a folder, with its modes, times and links, but without the paths in `omit`. */
export async function copyTree(from: string, to: string, omit: string[], options: CopyOptions): Promise<void> {
  fs.mkdirSync(to, { recursive: true });
  const whole: string[] = [];
  for (const name of fs.readdirSync(from)) {
    const file = path.join(from, name);
    const within = omit.filter((omitted) => isInside(file, omitted));
    if (within.length === 0 || fs.lstatSync(file).isSymbolicLink()) whole.push(file);
    else if (!within.includes(file)) await copyTree(file, path.join(to, name), within, options);
  }
  await copyInto(to, whole, options);
}

/** Points the absolute links that lead back into `from` at its copy. */
export async function redirectLinks(from: string, to: string, options: CopyOptions): Promise<void> {
  for (const link of (await run('find', [to, '-type', 'l', '-lname', '/*', '-print0'], options)).split('\0')) {
    const target = link && fs.readlinkSync(link);
    if (!isInside(from, target)) continue;
    fs.unlinkSync(link);
    fs.symlinkSync(path.join(to, path.relative(from, target)), link);
  }
}

/** Makes `to` a repository that borrows its objects through `link`. False where `dotGit` is no repository. */
export async function copyRepository(dotGit: string, to: string, link: string, options: CopyOptions): Promise<boolean> {
  const { own, common } = gitFolders(dotGit);
  if (!isGitFolder(own) || !isGitFolder(common)) return false;
  fs.mkdirSync(path.join(to, 'objects/info'), { recursive: true });
  for (const folder of new Set([common, own])) {
    const state = fs.readdirSync(folder).filter((name) => GIT_STATE.test(name));
    await copyInto(
      to,
      state.map((name) => path.join(folder, name)),
      options,
    );
  }
  const config = withoutCredentials(readText(path.join(common, 'config'))).replace(/^\s*(worktree|bare)\s*=.*/gim, '');
  fs.writeFileSync(path.join(to, 'config'), config);
  // In the sandbox the fork covers its source's path, so the objects need another.
  fs.symlinkSync(path.join(common, 'objects'), link);
  fs.writeFileSync(path.join(to, 'objects/info/alternates'), `${link}\n`);
  return true;
}

async function copyInto(folder: string, files: string[], options: CopyOptions): Promise<void> {
  for (let first = 0; first < files.length; first += FILES_A_CALL) {
    await run('cp', ['-pPRf', ...files.slice(first, first + FILES_A_CALL), folder], options);
  }
}

async function run(program: string, args: string[], { PATH, signal }: CopyOptions): Promise<string> {
  const { exit_code, stdout, stderr } = await runProcess(program, args, { cwd: '/', env: { PATH }, signal });
  if (exit_code === 0) return stdout;
  const cause = stderr.trim().split('\n')[0];
  throw new StageError(
    failed('sandbox', `Cannot copy the workspace (${cause}). Check its permissions, and room in TMPDIR.`),
  );
}
