import { randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { encodeLossless } from '../core/utf8.ts';

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** A reader, or a kill, finds the old content or the new and never a part. */
export function writeAtomic(file: string, data: string | Uint8Array): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const temporary = `${file}.${randomUUID()}.tmp`;
  try {
    fs.writeFileSync(temporary, data);
    fs.renameSync(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export const writeJson = (file: string, value: unknown): void => writeAtomic(file, jsonText(value));

export function readIfExists(file: string): Buffer | undefined {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export const listIfExists = (folder: string): string[] => (fs.existsSync(folder) ? fs.readdirSync(folder) : []);

/** Empty where the folder is missing or unreadable. */
export function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The path of a file whose name, as git gave it, need not be UTF-8. */
export const bytePath = (root: string, file: string): Buffer => encodeLossless(path.join(root, file));

/** False only for a file that is there and may not be read. A link always can be. */
export function isReadable(file: fs.PathLike): boolean {
  try {
    if (fs.lstatSync(file).isFile()) fs.accessSync(file, fs.constants.R_OK);
    return true;
  } catch (error) {
    return errorCode(error) !== 'EACCES';
  }
}

export const remove = (file: fs.PathLike): void => fs.rmSync(file, { recursive: true, force: true, maxRetries: 2 });

/** Resolves symlinks as far as the path exists. */
export function realPath(file: string): string {
  return fs.existsSync(file) ? fs.realpathSync(file) : path.join(realPath(path.dirname(file)), path.basename(file));
}

/** The real path, or nothing where the file is missing or out of reach. */
export function existingPath(file: string): string | undefined {
  try {
    return fs.realpathSync.native(file);
  } catch {
    return undefined;
  }
}

/** `file` relative to `root`, or undefined when it lies outside. */
export function inside(root: string, file: string): string | undefined {
  const relative = path.relative(root, file);
  return relative.split(path.sep)[0] === '..' ? undefined : relative;
}

/** The name for a new folder in TMPDIR. Never in the workspace, where commands could write to the runner's files. */
export function scratchPath(tmpdir: string | undefined, workspace: string): string {
  const given = tmpdir && existingPath(tmpdir);
  const parent = given && inside(workspace, given) === undefined ? given : realPath('/tmp');
  return path.join(parent, `gated-runner-${randomBytes(8).toString('hex')}`);
}

/** A new, private folder outside the workspace. The caller removes it. */
export const temporaryFolder = (name: string, parent = os.tmpdir()): string =>
  fs.realpathSync(fs.mkdtempSync(path.join(parent, `gated-runner-${name}-`)));
