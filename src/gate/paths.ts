import { posix } from 'node:path';
import { deny, firstOf, type GateContext, type Ruling } from './call.ts';
import { absolute, isGlob, isInside, matchesGlob, matchesListed, shorten } from './globs.ts';
import type { Layer } from './policy.ts';
import { checkTree } from './recursion.ts';
import { isCredential } from './secrets.ts';
import type { Access, Step } from './steps.ts';

/** One path policy, for file tools and the shell alike. */
export function checkPaths({ label, reads, writes, part }: Step, situation: GateContext): Ruling | undefined {
  const each = (accesses: Access[], check: typeof checkRead): Ruling | undefined =>
    firstOf(accesses, (access) => {
      if (access.path !== undefined) return check(access.path, access, situation);
      const instead = 'Spell the path out, or use grep_search or glob_search.';
      return deny('paths.allow', `${label} uses a path that cannot be known before it runs. ${instead}`);
    });
  if (part?.showsGitConfig && situation.disk.holdsGitCredentials()) {
    const instead = 'Ask for one harmless key, or use `git remote` for the names alone.';
    return deny('paths.secret', `${label} would print git's configuration, which holds a credential. ${instead}`);
  }
  return each(writes, checkWrite) ?? each(reads, checkRead);
}

function checkWrite(path: string, access: Access, situation: GateContext): Ruling | undefined {
  const { workspace, guarded, hidden, disk } = situation;
  const { shown } = access;
  const sweeps = (kept: string): boolean =>
    access.reach === 'tree' && (!access.listed || access.removes === true) && isInside(path, kept);
  const owned = [...guarded, ...hidden, `${workspace}/.git`];
  const inGit = /(^|\/)\.git(\/|$)/i.test(shorten(path, workspace));
  const never = 'belongs to the runner or to git, and is never writable. Leave it as it is.';
  if (inGit || owned.some((kept) => isInside(kept.toLowerCase(), path.toLowerCase())))
    return deny('guarded', `${shown} ${never}`);
  const swept = owned.find((kept) => path === '/' || sweeps(kept));
  if (swept) return deny('guarded', `${shown} holds ${shorten(swept, workspace)}, which ${never}`);
  if (!access.removes && inSubmodule(path, situation)) {
    return deny(
      'guarded',
      `${shown} is in a submodule, so a change to it would not reach the patch. Leave it as it is.`,
    );
  }
  const protects = (pattern: string): boolean => {
    const folder = posix.resolve(absolute(pattern.replace(/\/?[^/]*[*?[{].*/, ''), situation));
    return matchesListed(pattern, path, situation) || (sweeps(folder) && disk.exists(folder));
  };
  const reason = `${shown} is protected by the policy. Leave it for a person to change.`;
  return checkAllowed(path, access, situation) ?? firstListed('protected', situation, reason, protects);
}

function inSubmodule(path: string, situation: GateContext): boolean {
  const folder = posix.dirname(path);
  if (folder === situation.workspace || !isInside(situation.workspace, folder)) return false;
  return situation.disk.exists(`${folder}/.git`) || inSubmodule(folder, situation);
}

function checkRead(path: string, access: Access, situation: GateContext): Ruling | undefined {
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

function checkAllowed(path: string, access: Access, situation: GateContext): Ruling | undefined {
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
  { policy }: GateContext,
  reason: string,
  matches: (pattern: string) => boolean,
): Ruling | undefined {
  return firstOf(policy, (layer) => {
    const index = layer.paths[key].findIndex(matches);
    return index < 0 ? undefined : deny(`paths.${key}`, reason, layer.source(['paths', key, index]));
  });
}
