import * as z from 'zod';
import { parseOrNothing } from '../../config/json.ts';
import type { Outcome } from '../../core/result.ts';
import type { Env } from '../../os/env.ts';
import { readIfExists } from '../../os/files.ts';
import type { CommentRef } from '../forge.ts';
import { withGitToken } from '../git-token.ts';
import { type CiRun, type Platform, skipped } from '../platform.ts';
import { accessOf, GITLAB_COM, hostOf, TOKEN_NEEDED } from './access.ts';

const numbered = z.object({ iid: z.number().int().positive() });

/** Whoever holds the trigger token writes this, so it only says where to look. */
const noteEvent = z.object({
  object_kind: z.literal('note'),
  object_attributes: z.object({ id: z.number().int().positive(), action: z.string().optional() }),
  issue: numbered.optional(),
  merge_request: numbered.optional(),
});

function announcedIn(file: string): CommentRef | Outcome {
  const { data } = noteEvent.safeParse(parseOrNothing(readIfExists(file)?.toString() ?? ''));
  const on = data?.merge_request ?? data?.issue;
  if (!data || !on) return skipped('The webhook is not for a comment on an issue or a merge request.');
  if (data.object_attributes.action === 'update') return skipped('Only a new comment is a command.');
  return { thread: { kind: data.merge_request ? 'pull' : 'issue', id: on.iid }, id: data.object_attributes.id };
}

function ciRunOf({ CI_PIPELINE_ID: id, CI_JOB_ID: job, CI_JOB_URL: url = '' }: Env): CiRun | undefined {
  // A job that is run again gets a new and higher id.
  return id ? { id: Number(id), attempt: Number(job ?? 1), name: `gitlab-pipeline-${id}`, url } : undefined;
}

export const gitlabPlatform = (env: Env): Platform => ({
  ci: ciRunOf(env),
  env: withGitToken(env, hostOf(env), 'oauth2', env.GITLAB_TOKEN),
  trigger: async () => skipped('GitLab has no such events. Use `runner respond`.'),
  announced: () => (env.TRIGGER_PAYLOAD ? announcedIn(env.TRIGGER_PAYLOAD) : undefined),
  async open(remote, options) {
    const access = accessOf(env, remote);
    return access && (await import('./forge.ts')).gitlabForge({ ...access, ...options, env });
  },
  async host(options) {
    const server = { token: env.GITLAB_TOKEN ?? '', host: hostOf(env) ?? GITLAB_COM, env, ...options };
    return server.token ? (await import('./host.ts')).gitlabHost(server) : undefined;
  },
  noAccess: `${TOKEN_NEEDED} Outside GitLab CI, set CI_API_V4_URL too unless the remote \`origin\` is on gitlab.com.`,
});
