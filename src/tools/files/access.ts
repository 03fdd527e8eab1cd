// File tools run outside the sandbox, perhaps beside a background task that is changing the workspace. So they
// take only real paths, follow no link, and touch nothing but regular files.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { namespaceOf } from '../../os/namespace.ts';

const { O_APPEND, O_CREAT, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_WRONLY } = fs.constants;

/** On Linux the folder is held open, so that no link can take its place between the check and the use. */
export function inFolder<T>(folder: string, use: (held: string) => T): T {
  const fd = fs.openSync(folder, O_RDONLY | O_DIRECTORY);
  const held = fs.existsSync(`/proc/self/fd/${fd}`) ? `/proc/self/fd/${fd}` : folder;
  try {
    const real = held === folder ? fs.realpathSync(folder) : fs.readlinkSync(held);
    if (real !== namespaceOf(folder).file) throw new Error(`${folder} has become a link. Look at it again.`);
    return use(held);
  } catch (error) {
    if (error instanceof Error) error.message = error.message.replaceAll(held, folder);
    throw error;
  } finally {
    fs.closeSync(fd);
  }
}

const atFile = <T>(file: string, use: (held: string) => T): T =>
  inFolder(path.dirname(file), (folder) => use(path.join(folder, path.basename(file))));

export const statOf = (file: string): fs.Stats | undefined => fs.lstatSync(file, { throwIfNoEntry: false });

/** Opens a regular file for reading. `name` is what the model calls it. */
export function openFile(file: string, name: string): number {
  const stat = statOf(file);
  if (!stat) throw new Error(`${name} does not exist. Find the file with glob_search.`);
  if (stat.isDirectory()) throw new Error(`${name} is a folder. Use list_directory.`);
  if (!stat.isFile()) throw new Error(`${name} is not a regular file, so the file tools leave it alone.`);
  return atFile(file, (held) => fs.openSync(held, O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
}

export function readBytes(file: string): Buffer {
  const fd = openFile(file, file);
  try {
    return fs.readFileSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

export interface Attributes {
  mode: number;
  uid?: number;
  gid?: number;
}

/** Replaces the file in one step, which also leaves any hard link to it, such as a package store's, unchanged. */
export function putFile(file: string, bytes: Buffer, attributes?: Attributes): void {
  makeFolder(path.dirname(file));
  atFile(file, (held) => {
    const temporary = path.join(path.dirname(held), `.${randomUUID()}.tmp`);
    const fd = fs.openSync(temporary, 'wx');
    try {
      fs.writeFileSync(fd, bytes);
      if (attributes && process.getuid?.() === 0) fs.fchownSync(fd, attributes.uid ?? -1, attributes.gid ?? -1);
      if (attributes) fs.fchmodSync(fd, attributes.mode);
      fs.renameSync(temporary, held);
    } finally {
      fs.closeSync(fd);
      fs.rmSync(temporary, { force: true });
    }
  });
}

/** One short append is atomic, so two processes may do this at once. */
export function appendText(file: string, text: string): void {
  const fd = atFile(file, (held) => fs.openSync(held, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK));
  try {
    fs.writeSync(fd, text);
  } finally {
    fs.closeSync(fd);
  }
}

export const deleteFile = (file: string): void => atFile(file, fs.unlinkSync);

function makeFolder(folder: string): void {
  if (statOf(folder)) return;
  makeFolder(path.dirname(folder));
  atFile(folder, (held) => fs.mkdirSync(held, { recursive: true }));
}
