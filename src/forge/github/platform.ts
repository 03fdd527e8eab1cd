import type { Env } from '../../os/env.ts';
import type { CiRun, Platform } from '../platform.ts';
import { accessOf, serverOf, withGitCredentials } from './access.ts';
import { triggerOf } from './trigger.ts';

function ciRunOf(env: Env): CiRun | undefined {
  const { GITHUB_RUN_ID: id, GITHUB_RUN_ATTEMPT: attempt = 1, GITHUB_WORKFLOW_REF: workflow = '' } = env;
  if (!id) return undefined;
  // A central workflow sets GITHUB_REPOSITORY to the repository that it works on.
  const repository = /^([^/]+\/[^/]+)\/\.git(?:hub|ea)\//.exec(workflow)?.[1] ?? env.GITHUB_REPOSITORY;
  const url = `${env.GITHUB_SERVER_URL}/${repository}/actions/runs/${id}`;
  return { id: Number(id), attempt: Number(attempt), name: `github-run-${id}`, url };
}

export const githubPlatform = (env: Env): Platform => ({
  ci: ciRunOf(env),
  env: withGitCredentials(env),
  trigger: async (event) => triggerOf(event),
  async open(remote, options) {
    const access = accessOf(env, remote);
    return access && (await import('./forge.ts')).githubForge({ ...access, ...options, env });
  },
  async host(options) {
    const server = serverOf(env);
    return server && (await import('./host.ts')).githubHost({ ...server, ...options, env });
  },
  noAccess: 'Set GITHUB_TOKEN or GH_TOKEN, and GITHUB_API_URL too unless the remote `origin` is on github.com.',
});
