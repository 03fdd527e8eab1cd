import type { Env } from '../../os/env.ts';
import { accessOf, serverOf } from '../github/access.ts';
import { githubPlatform } from '../github/platform.ts';
import type { Platform } from '../platform.ts';

export const isGitea = (env: Env): boolean => /\/api\/v1\/*$/.test(env.GITHUB_API_URL ?? '');

/** Gitea's Actions have GitHub's variables and events. */
export const giteaPlatform = (env: Env): Platform => ({
  ...githubPlatform(env),
  async open(remote, options) {
    const access = accessOf(env, remote);
    return access && (await import('./forge.ts')).giteaForge({ ...access, ...options, env });
  },
  async host(options) {
    const server = serverOf(env);
    return server && (await import('./forge.ts')).giteaHost({ ...server, ...options, env });
  },
});
