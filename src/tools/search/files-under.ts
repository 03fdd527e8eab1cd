import fs from 'node:fs/promises';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { statOf } from '../files/access.ts';
import { located } from '../files/judged.ts';
import { gitRecords, pathspecOf, type Searcher } from '../git/records.ts';

const LS_FILES = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--deduplicate'];

/** The files under a folder, in order: those that git does not ignore, or all of them where git has no say. */
export async function* filesUnder(folder: string, searcher: Searcher): AsyncGenerator<string> {
  const pathspec = await pathspecOf(folder, searcher);
  const names: string[] = [];
  if (pathspec) {
    for await (const record of gitRecords([...LS_FILES, '--', pathspec], ['\0'], searcher.workspace, searcher)) {
      names.push(...record);
    }
  }
  // Git lists nothing for a folder inside a submodule.
  if (names.length === 0) return yield* walk(folder, searcher);
  for (const [index, name] of names.sort().entries()) {
    // Nothing else here waits, and timers and signals need their turn.
    if (index % 100 === 0) await setImmediate();
    yield* walk(path.resolve(searcher.workspace, name), searcher);
  }
}

/** Git names a submodule but not its files, and still names a file that was deleted. */
async function* walk(file: string, searcher: Searcher): AsyncGenerator<string> {
  searcher.signal.throwIfAborted();
  const stat = statOf(located(file, searcher));
  if (!stat) return;
  if (!stat.isDirectory()) return yield file;
  const names = await fs.readdir(located(file, searcher)).catch(() => []);
  for (const name of names.sort()) if (name !== '.git') yield* walk(path.join(file, name), searcher);
}
