import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { failed, messageOf, StageError } from '../core/result.ts';
import { errorCode } from '../os/files.ts';

export interface CopyOptions {
  /** False leaves out a file, or a folder with all that is in it. */
  filter?(file: string, stat: fs.Stats): boolean;
  /** Gives a symlink's copy another target. */
  retarget?(target: string): string | undefined;
  signal?: AbortSignal;
}

const FILES_BETWEEN_PAUSES = 200;
const SLASH = Buffer.from('/');

/**
 * Copies a file or a folder with its modes, times and links. What the runner may not read is left out, as commands
 * could not read it either. Names are handled as bytes, because `fs.cp` fails on one that is not UTF-8.
 */
export async function copyTree(from: string, to: string, options: CopyOptions = {}): Promise<void> {
  let seen = 0;

  async function copy(source: Buffer, target: Buffer): Promise<void> {
    if (++seen % FILES_BETWEEN_PAUSES === 0) await setImmediate();
    options.signal?.throwIfAborted();
    const stat = ifReadable(() => fs.lstatSync(source));
    if (!stat || options.filter?.(source.toString(), stat) === false) return;
    if (stat.isSymbolicLink()) {
      const link = fs.readlinkSync(source, 'buffer');
      return fs.symlinkSync(options.retarget?.(link.toString()) ?? link, target);
    }
    if (stat.isDirectory()) {
      fs.mkdirSync(target, { recursive: true });
      for (const name of ifReadable(() => fs.readdirSync(source, 'buffer')) ?? []) {
        await copy(Buffer.concat([source, SLASH, name]), Buffer.concat([target, SLASH, name]));
      }
      fs.chmodSync(target, stat.mode | 0o700);
    } else if (stat.isFile()) {
      ifReadable(() => fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE));
      // Root's copy keeps the owner, and in the sandbox root cannot write to another user's file.
      if (stat.uid !== 0 && process.getuid?.() === 0) ifReadable(() => fs.chownSync(target, 0, 0));
    }
    ifReadable(() => fs.utimesSync(target, stat.atimeMs / 1000, stat.mtimeMs / 1000));
  }

  await copy(Buffer.from(from), Buffer.from(to)).catch((error) => {
    options.signal?.throwIfAborted();
    throw new StageError(failed('sandbox', `Cannot copy ${from} (${messageOf(error)}). Check the room in TMPDIR.`));
  });
}

function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === 'EACCES' || errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}
