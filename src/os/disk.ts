import fs from 'node:fs';
import path from 'node:path';
import type { Disk, Hazard } from '../gate/call.ts';
import { isInside, type Roots } from '../gate/globs.ts';
import type { Policy } from '../gate/policy.ts';
import { isGitConfig, isSecret } from '../gate/secrets.ts';

type Where = Roots & { policy: Policy };

const MOST_LINKS = 40;
const CREDENTIAL = /extraheader|password|token|https?:\/\/[^/\s]*@|:\/\/[^/\s]*:[^/\s]*@/i;
/** An included file may hold one too. */
const INCLUDES = /^\s*\[include/im;

/** The gate's view of the file system. The workspace is surveyed once, when a recursive read first needs it. */
export function createDisk(where: Where): Disk {
  let hazards: Hazard[] | undefined;
  return {
    realpath,
    isFolder,
    exists: (file) => fs.existsSync(file),
    list: (folder) => attempt(() => fs.readdirSync(folder)) ?? [],
    hazards: () => {
      hazards ??= survey(where);
      return hazards;
    },
    holdsGitCredentials: () =>
      gitConfigs(where)
        .map(textOf)
        .some((text) => CREDENTIAL.test(text) || INCLUDES.test(text)),
  };
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

const isFolder = (file: string): boolean =>
  attempt(() => fs.statSync(file, { throwIfNoEntry: false })?.isDirectory()) ?? false;

const textOf = (file: string): string => attempt(() => fs.readFileSync(file, 'utf8')) ?? '';

/** Goes a segment at a time, as the kernel does, so that `link/..` and a link to a missing file come out right. */
function realpath(file: string): string {
  const waiting = file.split('/').reverse();
  let resolved = '/';
  let links = 0;
  for (let name = waiting.pop(); name !== undefined; name = waiting.pop()) {
    if (name === '' || name === '.') continue;
    const next = name === '..' ? path.dirname(resolved) : `${resolved === '/' ? '' : resolved}/${name}`;
    // Links under /proc mean something else to each process.
    if (isInside('/proc', next)) return [next, ...waiting.reverse()].join('/');
    const isLink = attempt(() => fs.lstatSync(next, { throwIfNoEntry: false })?.isSymbolicLink());
    if (!isLink || ++links > MOST_LINKS) {
      resolved = next;
      continue;
    }
    const target = fs.readlinkSync(next);
    if (target.startsWith('/')) resolved = '/';
    waiting.push(...target.split('/').reverse());
  }
  return resolved;
}

function gitConfigs({ workspace, home }: Where): string[] {
  // In a worktree or a submodule, .git is a file that names the real folder.
  const pointer = /^gitdir: (.+)/.exec(textOf(`${workspace}/.git`))?.[1];
  const own = path.resolve(workspace, pointer ?? '.git');
  const common = own.replace(/\/worktrees\/[^/]+$/, '');
  return [`${common}/config`, `${own}/config.worktree`, `${home}/.gitconfig`, `${home}/.config/git/config`];
}

function survey(where: Where): Hazard[] {
  const hazards: Hazard[] = [];
  const links: string[] = [];
  const secret = (file: string): boolean => (isGitConfig(file) ? CREDENTIAL.test(textOf(file)) : isSecret(file, where));
  const folders = [where.workspace];
  for (const parent of folders) {
    for (const entry of attempt(() => fs.readdirSync(parent, { withFileTypes: true })) ?? []) {
      const file = `${parent}/${entry.name}`;
      const folder = entry.isDirectory();
      if (misreads(entry.name, parent, secret)) hazards.push({ path: file, kind: 'name', folder });
      if (entry.isSymbolicLink()) links.push(file);
      else if (secret(file)) hazards.push({ path: file, kind: 'secret', folder });
      else if (folder && !file.endsWith('/.git/objects')) folders.push(file);
    }
  }
  const unsafe = links.flatMap((link): Hazard[] => {
    const target = realpath(link);
    const leads =
      !isInside(where.workspace, target) || secret(target) || hazards.some((one) => isInside(target, one.path));
    return leads ? [{ path: link, kind: 'link', folder: isFolder(target) }] : [];
  });
  return [...hazards, ...unsafe];
}

/** Whether `xargs` or `$(…)` would make an option, a glob or another file's path of this name. */
function misreads(name: string, parent: string, secret: (file: string) => boolean): boolean {
  if (!/^-|[\s'"\\*?]/.test(name)) return false;
  const words = name.replace(/['"\\]/g, '').split(/\s+/);
  return words.some((word) => /^(-.|\.\.$|$)|[*?]/.test(word) || secret(`${parent}/${word}`));
}
