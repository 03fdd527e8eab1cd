import fs from 'node:fs';
import path from 'node:path';
import type { Disk, Hazard } from '../gate/call.ts';
import { isInside, type Roots } from '../gate/globs.ts';
import type { Policy } from '../gate/policy.ts';
import { isGitConfig, isSecret } from '../gate/secrets.ts';
import { entriesOf } from './files.ts';
import { gitFolders, readText } from './repository.ts';
import { walk } from './scan.ts';

type Where = Roots & { policy: Policy };
/** Gives the path at which the runner finds a fork's file. */
export type Locate = (file: string) => string;

const MOST_LINKS = 40;
const CREDENTIAL = /extraheader|password|token|https?:\/\/[^/\s]*@|:\/\/[^/\s]*:[^/\s]*@/i;
/** An included file may hold one too. */
const INCLUDES = /^\s*\[include/im;

/** The gate's view of the file system. The workspace is scanned once, when a recursive read first needs it. */
export function createDisk(where: Where, locate: Locate = (file) => file): Disk {
  let hazards: Hazard[] | undefined;
  return {
    realpath: (file) => realpath(file, locate),
    isFolder: (file) => isFolder(locate(file)),
    exists: (file) => fs.existsSync(locate(file)),
    list: (folder) => entriesOf(locate(folder)).map(({ name }) => name),
    hazards: () => {
      hazards ??= findHazards(where, locate);
      return hazards;
    },
    holdsGitCredentials: () =>
      gitConfigs(where)
        .map(readText)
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

/** Goes a segment at a time, as the kernel does, so that `link/..` and a link to a missing file come out right. */
function realpath(file: string, locate: Locate): string {
  const waiting = file.split('/').reverse();
  let resolved = '/';
  let links = 0;
  for (let name = waiting.pop(); name !== undefined; name = waiting.pop()) {
    if (name === '' || name === '.') continue;
    const next = name === '..' ? path.dirname(resolved) : `${resolved === '/' ? '' : resolved}/${name}`;
    // Links under /proc mean something else to each process.
    if (isInside('/proc', next)) return [next, ...waiting.reverse()].join('/');
    const isLink = attempt(() => fs.lstatSync(locate(next), { throwIfNoEntry: false })?.isSymbolicLink());
    if (!isLink || ++links > MOST_LINKS) {
      resolved = next;
      continue;
    }
    const target = fs.readlinkSync(locate(next));
    if (target.startsWith('/')) resolved = '/';
    waiting.push(...target.split('/').reverse());
  }
  return resolved;
}

function gitConfigs({ workspace, home }: Where): string[] {
  const { own, common } = gitFolders(`${workspace}/.git`);
  return [`${common}/config`, `${own}/config.worktree`, `${home}/.gitconfig`, `${home}/.config/git/config`];
}

function findHazards(where: Where, locate: Locate): Hazard[] {
  const hazards: Hazard[] = [];
  const links: string[] = [];
  const secret = (file: string): boolean =>
    isGitConfig(file) ? CREDENTIAL.test(readText(file)) : isSecret(file, where);
  walk(where.workspace, (file, entry) => {
    const folder = entry.isDirectory();
    if (misreads(entry.name, path.dirname(file), secret)) hazards.push({ path: file, kind: 'name', folder });
    if (entry.isSymbolicLink()) links.push(file);
    else if (secret(file)) hazards.push({ path: file, kind: 'secret', folder });
    else return !file.endsWith('/.git/objects');
    return false;
  });
  const unsafe = links.flatMap((link): Hazard[] => {
    const target = realpath(link, locate);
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
