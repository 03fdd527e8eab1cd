import os from 'node:os';
import manifest from '../../package.json' with { type: 'json' };
import type { RunOrigin } from '../core/provenance.ts';
import type { Git } from '../git/git.ts';
import type { Env } from '../os/env.ts';
import { repositoryOf } from '../plan/basis.ts';
import type { RunContext } from './context.ts';

export function ciRunUrl(env: Env): string | undefined {
  // A workflow that works on another repository has changed GITHUB_REPOSITORY.
  const repository = /^[^/]+\/[^/]+(?=\/)/.exec(env.GITHUB_WORKFLOW_REF ?? '')?.[0] ?? env.GITHUB_REPOSITORY;
  if (env.GITHUB_SERVER_URL && env.GITHUB_RUN_ID && repository) {
    return `${env.GITHUB_SERVER_URL}/${repository}/actions/runs/${env.GITHUB_RUN_ID}`;
  }
  return env.CI_JOB_URL || env.BUILDKITE_BUILD_URL || env.CIRCLE_BUILD_URL || env.BUILD_URL || undefined;
}

/** Who runs this command: the CI's user, else git's, else the system's. */
export async function actorOf(env: Env, git: Git): Promise<string> {
  const named = env.GITHUB_ACTOR || env.GITLAB_USER_LOGIN || (await git.try(['config', 'user.email']))?.trim();
  return named || env.USER || `uid ${process.getuid?.()} on ${os.hostname()}`;
}

/** On a schedule, the CI's user is only whoever last changed it. */
const isScheduled = (env: Env): boolean => [env.GITHUB_EVENT_NAME, env.CI_PIPELINE_SOURCE].includes('schedule');

export async function originOf({ options: { env }, thread }: RunContext, git: Git): Promise<RunOrigin> {
  const [remote, head, actor] = await Promise.all([
    git.try(['config', 'remote.origin.url']),
    git.try(['rev-parse', '--verify', '--quiet', 'HEAD']),
    thread?.requester ?? (isScheduled(env) ? undefined : actorOf(env, git)),
  ]);
  return {
    repository: repositoryOf(remote?.trim() ?? '') || undefined,
    ...(thread?.issue && { thread: thread.forge.key(thread.issue), thread_url: thread.issue.url }),
    actor,
    ci_run_url: ciRunUrl(env),
    base_commit: head?.trim() || undefined,
    runner_version: manifest.version,
  };
}
