import type fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { absolute, isInside, matchesListed, type Roots } from '../gate/globs.ts';
import type { Policy } from '../gate/policy.ts';
import { isCredential, matchesSecret } from '../gate/secrets.ts';
import { entriesOf } from './files.ts';

/** The files that need care, by absolute path. A folder stands for all that is in it. */
export interface WorkspaceScan {
  secret: string[];
  protected: string[];
  /** Every `.git`, be it a folder or a file. */
  repositories: string[];
}

/** Too large to search, and filled from a registry, not by people. */
const SKIPPED = 'node_modules';

/** Visits all that is below a folder. It follows no link, and enters a folder only where `visit` returns true. */
export function walk(folder: string, visit: (file: string, entry: fs.Dirent) => boolean, depth = Infinity): void {
  for (const entry of entriesOf(folder)) {
    const file = `${folder === '/' ? '' : folder}/${entry.name}`;
    if (visit(file, entry) && entry.isDirectory() && depth > 1) walk(file, visit, depth - 1);
  }
}

/** Searches the workspace, and wherever else `paths.secret` points. */
export function scanWorkspace(where: Roots & { policy: Policy }): WorkspaceScan {
  const found: WorkspaceScan = { secret: [], protected: [], repositories: [] };
  const secretGlobs = where.policy.flatMap(({ paths }) => paths.secret);
  const listedSecret = matcher(secretGlobs, where, matchesSecret);
  const listedProtected = matcher(
    where.policy.flatMap(({ paths }) => paths.protected),
    where,
  );

  function visit(file: string, entry: fs.Dirent): boolean {
    const secret = entry.isSocket() || entry.isFIFO() || isCredential(file, where.home) || listedSecret(file);
    if (entry.name === '.git') found.repositories.push(file);
    else if (secret) found.secret.push(file);
    else if (!isInside(found.protected.at(-1) ?? '\0', file) && listedProtected(file)) found.protected.push(file);
    return !secret && entry.name !== '.git' && entry.name !== SKIPPED;
  }

  walk(where.workspace, visit);
  for (const pattern of secretGlobs) {
    const { base, glob } = picomatch.scan(pattern);
    const start = path.resolve(absolute(base, where));
    if (glob === '' || glob === '**') found.secret.push(start);
    else if (!isInside(where.workspace, start) || start.includes(SKIPPED)) {
      walk(start, visit, glob.includes('**') ? Infinity : glob.split('/').length);
    }
  }
  return { ...found, repositories: found.repositories.filter((file) => isInside(where.workspace, file)) };
}

/** `matchesListed`, made quick for 100,000 files: a path must at least hold the pattern's last plain piece. */
function matcher(patterns: string[], roots: Roots, matches = matchesListed): (file: string) => boolean {
  const tests = patterns.map((pattern) => {
    const piece = /[[{\\]/.test(pattern) ? undefined : pattern.match(/\w+/g)?.at(-1);
    const hint = new RegExp(piece ?? '', 'i');
    return (file: string): boolean => hint.test(file) && matches(pattern, file, roots);
  });
  return (file) => tests.some((test) => test(file));
}
