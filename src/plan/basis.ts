import { digestOf, sha256 } from '../core/digest.ts';
import { coversPath } from '../gate/scope.ts';
import type { Basis } from './plan.ts';

/** Past this a glob gets one digest, so that `**` does not put a large repository's listing in the plan. */
const MAX_FILES_PER_GLOB = 300;

type Blobs = ReadonlyMap<string, string>;

/** The blob hashes of what a plan read or may write. */
export function relevantFiles(blobs: Blobs, read: string[], globs: string[]): Basis['files'] {
  const all = [...blobs];
  const writable = globs.flatMap((glob): [string, string][] => {
    const blob = /^\w[\w./-]*$/.test(glob) && blobs.get(glob);
    if (blob) return [[glob, blob]];
    const one = [glob];
    const files = all.filter(([file]) => coversPath(one, file));
    return files.length > MAX_FILES_PER_GLOB ? [[glob, digestOf(files)]] : files;
  });
  return Object.fromEntries([...read.map((file) => [file, blobs.get(file) ?? 'absent']), ...writable]);
}

export const treeDigest = (blobs: Blobs): string => sha256([...blobs].join('\0'));

/** The keys that one record has and the other lacks, or has with another value. */
export const differences = (a: Record<string, string>, b: Record<string, string>): string[] =>
  [...new Set([...Object.keys(a), ...Object.keys(b)])].filter((key) => a[key] !== b[key]).sort();

/** Host and path only, so that ssh and https clones agree and no credential gets into a plan. */
export function repositoryOf(remote: string): string {
  const url = /^[a-z][a-z\d+]*:\/\/(?:[^/]*@)?([^/:]*)(?::\d+)?(.*)$/i.exec(remote);
  const scp = /^(?:[^/]*@)?([^/:]+):(.*)$/.exec(remote);
  const [, host = '', path = remote] = url ?? scp ?? [];
  return `${host.toLowerCase()}/${path.replace(/^\/+|(\.git)?\/*$/g, '')}`.replace(/^\/$/, '');
}
