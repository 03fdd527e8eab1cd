import { posix } from 'node:path';
import { isInside, matchesListed, type Roots } from './globs.ts';
import type { Policy } from './policy.ts';

/** Where tools keep credentials, relative to the home folder. */
export const HOME_SECRETS: string[] = [
  '.ssh',
  '.gnupg',
  '.aws',
  '.azure',
  '.kube',
  '.docker/config.json',
  '.config/gh',
  '.config/glab-cli',
  '.config/gcloud',
  '.config/anthropic',
  '.claude/.credentials.json',
  '.claude.json',
  '.codex/auth.json',
  '.gemini/oauth_creds.json',
  '.config/git/credentials',
  '.git-credentials',
  '.netrc',
  '.npmrc',
  '.pypirc',
  '.pgpass',
  '.vault-token',
  '.cargo/credentials',
  '.cargo/credentials.toml',
  '.gem/credentials',
  '.m2/settings.xml',
  '.gradle/gradle.properties',
  '.terraform.d/credentials.tfrc.json',
  '.cache/huggingface/token',
  '.cache/huggingface/stored_tokens',
  // Coding agents' logins, and the settings and histories that hold their keys.
  ...['.claude/.credentials.json', '.claude/settings.json', '.claude/projects', '.claude/backups', '.claude.json'],
  ...['.claude.json.backup', '.config/anthropic', '.codex', '.gemini', '.qwen', '.copilot', '.config/github-copilot'],
  ...['.local/share/opencode', '.config/opencode', '.pi/agent', '.config/goose', '.local/share/amp', '.continue'],
  ...['.cursor', '.config/cursor', '.factory', '.cline', '.aider.conf.yml', '.aider/oauth-keys.env'],
];

const PROCESS_SECRETS = /^\/proc\/.+\/(environ|mem|cmdline|root|cwd|fd)(\/|$)/;
const GIT_CREDENTIALS = /\/(\.git-credentials|git-credentials-[^/]*\.config)$/;
/** google-github-actions/auth writes this into the workspace. */
const CLOUD_CREDENTIALS = /\/gha-creds-[^/]*\.json$/;

/** CI checkouts store their token in git's configuration. */
export const isGitConfig = (path: string): boolean => /\/\.git\/(.+\/)?config(\.worktree)?$/i.test(path);

/** Secret whatever the policy says. */
export function isCredential(realPath: string, home: string): boolean {
  if (
    [PROCESS_SECRETS, GIT_CREDENTIALS, CLOUD_CREDENTIALS].some((pattern) => pattern.test(realPath)) ||
    isGitConfig(realPath)
  )
    return true;
  return realPath.startsWith(`${home}/.`) && HOME_SECRETS.some((name) => isInside(`${home}/${name}`, realPath));
}

const ENV_TEMPLATE = /\/\.env[^/]*[._-](example|sample|template|tmpl|tpl|dist)$/i;

/** Matches one pattern of `paths.secret`. A template such as `.env.example` is not caught by the catch-all `.env*`. */
export function matchesSecret(pattern: string, realPath: string, roots: Roots): boolean {
  const exempt = /(^|\/)\.env\.?\*$/.test(pattern) && ENV_TEMPLATE.test(realPath);
  return matchesListed(pattern, exempt ? posix.dirname(realPath) : realPath, roots);
}

export function isSecret(realPath: string, where: Roots & { policy: Policy }): boolean {
  return (
    isCredential(realPath, where.home) ||
    where.policy.some(({ paths }) => paths.secret.some((pattern) => matchesSecret(pattern, realPath, where)))
  );
}
