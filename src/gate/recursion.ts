import { posix } from 'node:path';
import { fnmatch } from '../core/fnmatch.ts';
import { deny, type GateContext, type Hazard, type Ruling } from './call.ts';
import { isInside, shorten } from './globs.ts';
import type { PathAccess } from './steps.ts';

/** Reading every file below a folder is fine where none of them is a secret, or the sandbox masks those that are. */
export function checkTree(
  root: string,
  access: PathAccess,
  { sandboxed, workspace, disk }: GateContext,
): Ruling | undefined {
  if (sandboxed || !disk.isFolder(root)) return undefined;
  const instead =
    'Use grep_search, which leaves secrets out, or narrow the search with a folder, --include or --exclude-dir.';
  if (!isInside(workspace, root))
    return deny('paths.secret', `${access.shown} is outside the workspace and may hold secrets. ${instead}`);
  const hazard = disk.hazards().find((one) => reaches(root, access, one));
  if (!hazard) return undefined;
  const why = {
    secret: 'is a secret',
    link: 'leads to a secret or out of the workspace',
    name: 'has a name that the shell would misread',
  };
  return deny(
    'paths.secret',
    `Reading the files below ${access.shown} would take in ${shorten(hazard.path, workspace)}, which ${why[hazard.kind]}. ${instead}`,
  );
}

function reaches(root: string, { filter = {}, listed }: PathAccess, { path, kind, folder }: Hazard): boolean {
  if (!isInside(root, path) || (kind === 'link' && !filter.followsLinks) || (kind === 'name' && !listed)) return false;
  const names = shorten(path, root).split('/');
  const among = (patterns: string[] = [], some: string[] = names): boolean =>
    patterns.some((pattern) => some.some((name) => fnmatch(pattern, name)));
  if (filter.skipDotfiles && names.some((name) => name.startsWith('.'))) return false;
  if (among(filter.skipFolders, folder ? names : names.slice(0, -1))) return false;
  if (folder) return true;
  return !among(filter.skip, names.slice(-1)) && (!filter.only || among(filter.only, [posix.basename(root), ...names]));
}
