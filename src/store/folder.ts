import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { messageOf, refused, StageError } from '../core/result.ts';
import { errorCode, listIfExists, readIfExists, remove, writeAtomic } from '../os/files.ts';
import { writeLargeJson } from '../os/large-json.ts';
import type { Store } from './store.ts';

/** An old generation's name stays taken for this many writes, which is what makes a late writer lose. */
const KEPT_NAMES = 100;

/**
 * Each write is a new file, `<generation>.json`, and linking it into place fails if another writer got there first.
 * So there is no lock for a killed process to leave behind.
 */
export function folderStore<Value>(folder: string): Store<Value> {
  const fileOf = (generation: number): string => path.join(folder, `${generation}.json`);
  const latest = (): number =>
    Math.max(0, ...listIfExists(folder).map((name) => Number(/^(\d+)\.json$/.exec(name)?.[1] ?? 0)));

  return {
    shared: false,

    async read() {
      for (;;) {
        const generation = latest();
        if (generation === 0) return { token: '0' };
        const text = readIfExists(fileOf(generation))?.toString();
        if (!text && latest() > generation) continue;
        try {
          return { value: JSON.parse(text ?? ''), token: String(generation) };
        } catch (error) {
          const next = `Remove ${folder} and plan again.`;
          throw new StageError(refused('tampered', `${fileOf(generation)} is damaged (${messageOf(error)}). ${next}`));
        }
      }
    },

    async swap(token, value) {
      const generation = Number(token);
      if (latest() !== generation) return false;
      const temporary = path.join(folder, `${randomUUID()}.tmp`);
      fs.mkdirSync(folder, { recursive: true });
      try {
        writeLargeJson(temporary, value);
        fs.linkSync(temporary, fileOf(generation + 1));
      } catch (error) {
        if (errorCode(error) === 'EEXIST') return false;
        throw error;
      } finally {
        remove(temporary);
      }
      if (generation > 0) writeAtomic(fileOf(generation), '');
      if (generation > KEPT_NAMES) remove(fileOf(generation - KEPT_NAMES));
      return true;
    },
  };
}
