import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { absolute, isInside, matchesListed, type Roots } from '../gate/globs.ts';
import type { Policy } from '../gate/policy.ts';
import { isCredential } from '../gate/secrets.ts';

/** The files that need care, by absolute path. A folder stands for all that is in it. */
export interface Survey {
  secret: string[];
  protected: string[];
  /** Every `.git`, be it a folder or a file. */
  repositories: string[];
}

/** Too large to search, and filled from a registry, not by people. */
const SKIPPED = 'node_modules';

/** Searches the workspace, and wherever else `paths.secret` points. A Shell does this once. */
export async function survey(where: Roots & { policy: Policy }, signal?: AbortSignal): Promise<Survey> {
  const found: Survey = { secret: [], protected: [], repositories: [] };
  const secretGlobs = where.policy.flatMap(({ paths }) => paths.secret);
  const listedSecret = matcher(secretGlobs, where);
  const listedProtected = matcher(
    where.policy.flatMap(({ paths }) => paths.protected),
    where,
  );

  async function search(folder: string, depth: number, inProtected: boolean): Promise<void> {
    signal?.throwIfAborted();
    for (const entry of await fs.promises.readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const file = `${folder === '/' ? '' : folder}/${entry.name}`;
      if (entry.name === '.git') found.repositories.push(file);
      else if (entry.isSocket() || entry.isFIFO() || isCredential(file, where.home) || listedSecret(file))
        found.secret.push(file);
      else {
        const isProtected = !inProtected && listedProtected(file);
        if (isProtected) found.protected.push(file);
        if (entry.isDirectory() && entry.name !== SKIPPED && depth > 1) {
          await search(file, depth - 1, inProtected || isProtected);
        }
      }
    }
  }

  await search(where.workspace, Infinity, false);
  for (const pattern of secretGlobs) {
    const { base, glob } = picomatch.scan(pattern);
    const start = path.resolve(absolute(base, where));
    if (glob === '' || glob === '**') found.secret.push(start);
    else if (!isInside(where.workspace, start) || start.includes(SKIPPED)) {
      await search(start, glob.includes('**') ? Infinity : glob.split('/').length, true);
    }
  }
  return { ...found, repositories: found.repositories.filter((file) => isInside(where.workspace, file)) };
}

/** `matchesListed`, made quick for 100,000 files: a path must at least hold the pattern's last plain piece. */
function matcher(patterns: string[], roots: Roots): (file: string) => boolean {
  const tests = patterns.map((pattern) => {
    const piece = /[[{\\]/.test(pattern) ? undefined : pattern.match(/\w+/g)?.at(-1);
    const hint = new RegExp(piece ?? '', 'i');
    return (file: string): boolean => hint.test(file) && matchesListed(pattern, file, roots);
  });
  return (file) => tests.some((matches) => matches(file));
}
