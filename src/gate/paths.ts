import { posix } from 'node:path';
import { deny, type Hazard, type Ruling, type Situation } from './call.ts';
import { fnmatch } from './fnmatch.ts';
import { absolute, isGlob, isInside, matchesGlob, matchesListed, shorten } from './globs.ts';
import type { Layer } from './policy.ts';
import { isCredential } from './secrets.ts';
import type { Access, Step } from './steps.ts';

/** One path policy, for file tools and the shell alike. */
export function checkPaths(step: Step, situation: Situation): Ruling | undefined {
  for (const access of [...step.writes, ...step.reads]) {
    const { path } = access;
    if (path === undefined) {
      return deny(
        'paths.allow',
        `${step.label} uses a path that is only known once it runs. Spell the path out, or use grep_search or glob_search.`,
      );
    }
    const refusal = (step.writes.includes(access) ? checkWrite : checkRead)(path, access, situation);
    if (refusal) return refusal;
  }
  if (step.part?.showsGitConfig && situation.disk.holdsGitCredentials()) {
    return deny(
      'paths.secret',
      `${step.label} would print git's configuration, which holds a credential here. Ask for one harmless key, or use \`git remote\` for the names alone.`,
    );
  }
  return undefined;
}

function checkWrite(path: string, access: Access, situation: Situation): Ruling | undefined {
  const { workspace, guarded, hidden } = situation;
  const sweeps = access.reach === 'tree' && (!access.listed || access.removes);
  const [lower, relative] = [path.toLowerCase(), shorten(path, workspace)];
  const own = [...guarded, ...hidden, `${workspace}/.git`].find(
    (kept) => isInside(kept.toLowerCase(), lower) || (sweeps && isInside(path, kept)),
  );
  if (own || path === '/' || /(^|\/)\.git(\/|$)/i.test(relative)) {
    const what =
      own && !isInside(own.toLowerCase(), lower)
        ? `${access.shown} holds ${shorten(own, workspace)}, which`
        : access.shown;
    return deny('guarded', `${what} belongs to the runner or to git, and is never writable. Leave it as it is.`);
  }
  return (
    checkAllowed(path, access, situation) ??
    firstListed(
      'protected',
      situation,
      `${access.shown} is protected by the policy. Leave it for a person to change.`,
      (pattern) => {
        const folder = posix.resolve(absolute(pattern.replace(/\/?[^/]*[*?[{].*/, ''), situation));
        const swept = sweeps && isInside(path, folder) && situation.disk.isFolder(folder) && folder !== workspace;
        return swept || matchesListed(pattern, path, situation);
      },
    )
  );
}

function checkRead(path: string, access: Access, situation: Situation): Ruling | undefined {
  if (situation.readable?.some((folder) => isInside(folder, path))) return undefined;
  if (situation.hidden.some((kept) => isInside(kept, path))) {
    return deny(
      'guarded',
      `${access.shown} belongs to the runner and cannot be read. Work from the repository's own files.`,
    );
  }
  if (access.reach === 'name') return checkAllowed(path, access, situation);
  const secret = `${access.shown} is a secret and cannot be read. Do the task without its content.`;
  if (isCredential(path, situation.home)) return deny('paths.secret', secret);
  return (
    firstListed('secret', situation, secret, (pattern) => matchesListed(pattern, path, situation)) ??
    checkAllowed(path, access, situation) ??
    (access.reach === 'tree' ? checkTree(path, access, situation) : undefined)
  );
}

function checkAllowed(path: string, access: Access, situation: Situation): Ruling | undefined {
  const admits = (entry: string): boolean => {
    const full = absolute(entry, situation);
    if (!isGlob(entry)) return isInside(entry === '.' ? situation.workspace : situation.disk.realpath(full), path);
    const [glob, subject] = /^[/~]/.test(entry)
      ? [full, path]
      : [posix.normalize(entry), shorten(path, situation.workspace)];
    return (
      glob.startsWith('/') === subject.startsWith('/') &&
      (matchesGlob(glob, subject) || matchesGlob(`${glob}/**`, subject))
    );
  };
  const layer = situation.policy.find(({ paths }) => !paths.allow.some(admits));
  if (!layer) return undefined;
  const allowed = layer.paths.allow.map((entry) => (entry === '.' ? 'the workspace' : entry)).join(', ') || 'none';
  return deny(
    'paths.allow',
    `${access.shown} is outside the allowed paths (${allowed}). Stay inside them.`,
    layer.source(['paths', 'allow']),
  );
}

function firstListed(
  key: keyof Layer['paths'],
  { policy }: Situation,
  reason: string,
  matches: (pattern: string) => boolean,
): Ruling | undefined {
  for (const layer of policy) {
    const index = layer.paths[key].findIndex(matches);
    if (index >= 0) return deny(`paths.${key}`, reason, layer.source(['paths', key, index]));
  }
  return undefined;
}

/** Reading every file below a folder is fine where none of them is a secret, or the sandbox masks those that are. */
function checkTree(root: string, access: Access, { sandboxed, workspace, disk }: Situation): Ruling | undefined {
  if (sandboxed || !disk.isFolder(root)) return undefined;
  const instead = 'Use grep_search, which leaves secrets out, or name narrower folders or file types.';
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

function reaches(root: string, { filter = {}, listed }: Access, { path, kind, folder }: Hazard): boolean {
  if (!isInside(root, path) || (kind === 'link' && !filter.followsLinks) || (kind === 'name' && !listed)) return false;
  const names = shorten(path, root).split('/');
  const among = (patterns: string[] = [], some: string[] = names): boolean =>
    patterns.some((pattern) => some.some((name) => fnmatch(pattern, name)));
  if (filter.skipDotfiles && names.some((name) => name.startsWith('.'))) return false;
  if (among(filter.skipFolders, folder ? names : names.slice(0, -1))) return false;
  if (folder) return true;
  return !among(filter.skip, names.slice(-1)) && (!filter.only || among(filter.only, [posix.basename(root), ...names]));
}
