import type { Env } from '../os/env.ts';
import { giteaPlatform, isGitea } from './gitea/platform.ts';
import { tokenOf } from './github/access.ts';
import { githubPlatform } from './github/platform.ts';
import { gitlabPlatform } from './gitlab/platform.ts';
import type { Platform } from './platform.ts';

/** A machine may have tokens for two forges, and then the remote decides. */
const either = (first: Platform, second: Platform): Platform => ({
  ...first,
  open: async (remote, options) => (await first.open(remote, options)) ?? second.open(remote, options),
});

/** The forge that the job's variables point to. */
export function platformOf(env: Env): Platform {
  if (isGitea(env)) return giteaPlatform(env);
  if (env.GITHUB_API_URL) return githubPlatform(env);
  const [github, gitlab] = [githubPlatform(env), gitlabPlatform(env)];
  return env.CI_API_V4_URL || (env.GITLAB_TOKEN && !tokenOf(env)) ? either(gitlab, github) : either(github, gitlab);
}
