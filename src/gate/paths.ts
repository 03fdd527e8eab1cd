import { posix } from 'node:path';
import { deny, firstOf, type GateContext, type Ruling } from './call.ts';
import { absolute, isGlob, isInside, matchesGlob, matchesListed, shorten } from './globs.ts';
import type { Layer } from './policy.ts';
import { checkTree } from './recursion.ts';
import { isRehearsalPath, isRehearsing, mayReadUnknown } from './rehearsal.ts';
import { isCredential, isSecret, matchesSecret } from './secrets.ts';
import type { CallStep, PathAccess } from './steps.ts';

/** One path policy, for file tools and the shell alike. */
export function checkPaths(step: CallStep, context: GateContext): Ruling | undefined {
  const { label, reads, writes, part } = step;
  const each = (accesses: PathAccess[], check: typeof checkRead): Ruling | undefined =>
    firstOf(accesses, (access) => {
      const exempt = isRehearsalPath(access, step, context);
      if (access.path !== undefined) return check(access.path, { ...access, exempt }, context);
      if (accesses === reads && mayReadUnknown(context)) return undefined;
      const instead = 'Spell the path out, or use grep_search or glob_search.';
      return deny('paths.allow', `${label} uses a path that cannot be known before it runs. ${instead}`);
    });
  if (part?.showsGitConfig && context.disk.holdsGitCredentials()) {
    const instead = 'Ask for one harmless key, or use `git remote` for the names alone.';
    return deny('paths.secret', `${label} would print git's configuration, which holds a credential. ${instead}`);
  }
  return each(writes, checkWrite) ?? each(reads, checkRead);
}

function checkWrite(path: string, access: PathAccess, context: GateContext): Ruling | undefined {
  const { workspace, guarded, hidden, disk } = context;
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
  if (!access.removes && inSubmodule(path, context)) {
    return deny(
      'guarded',
      `${shown} is in a submodule, so a change to it would not reach the patch. Leave it as it is.`,
    );
  }
  // The diff of a rehearsal is shown to reviewers, and the scratch tree holds no secret's real content.
  if (isRehearsing(context) && isSecret(path, context))
    return deny(
      'paths.secret',
      `${shown} is a secret, so it cannot be part of the diff. Leave it for a person to change.`,
    );
  const protects = (pattern: string): boolean => {
    const folder = posix.resolve(absolute(pattern.replace(/\/?[^/]*[*?[{].*/, ''), context));
    return matchesListed(pattern, path, context) || (sweeps(folder) && disk.exists(folder));
  };
  const reason = `${shown} is protected by the policy. Leave it for a person to change.`;
  return checkAllowed(path, access, context) ?? firstListed('protected', context, reason, protects);
}

function inSubmodule(path: string, context: GateContext): boolean {
  const folder = posix.dirname(path);
  if (folder === context.workspace || !isInside(context.workspace, folder)) return false;
  return context.disk.exists(`${folder}/.git`) || inSubmodule(folder, context);
}

function checkRead(path: string, access: PathAccess, context: GateContext): Ruling | undefined {
  if (context.readable?.some((folder) => isInside(folder, path))) return undefined;
  if (context.hidden.some((kept) => isInside(kept, path))) {
    return deny(
      'guarded',
      `${access.shown} belongs to the runner and cannot be read. Work from the repository's own files.`,
    );
  }
  if (access.reach === 'name') return checkAllowed(path, access, context);
  const secret = `${access.shown} is a secret and cannot be read. Do the task without its content.`;
  if (isCredential(path, context.home)) return deny('paths.secret', secret);
  return (
    firstListed('secret', context, secret, (pattern) => matchesSecret(pattern, path, context)) ??
    checkAllowed(path, access, context) ??
    (access.reach === 'tree' ? checkTree(path, access, context) : undefined)
  );
}

function checkAllowed(path: string, access: PathAccess, context: GateContext): Ruling | undefined {
  if (access.exempt) return undefined;
  const admits = (entry: string): boolean => {
    const full = absolute(entry, context);
    if (!isGlob(entry)) return isInside(entry === '.' ? context.workspace : context.disk.realpath(full), path);
    const [glob, subject] = /^[/~]/.test(entry)
      ? [full, path]
      : [posix.normalize(entry), shorten(path, context.workspace)];
    return (
      glob.startsWith('/') === subject.startsWith('/') &&
      (matchesGlob(glob, subject) || matchesGlob(`${glob}/**`, subject))
    );
  };
  const layer = context.policy.find(({ paths }) => !paths.allow.some(admits));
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
