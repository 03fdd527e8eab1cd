import os from 'node:os';
import { invalid, type Outcome } from '../core/result.ts';
import type { Git } from '../git/git.ts';
import type { Env } from '../os/env.ts';

export const MAX_REMARK = 8000;

export const remarkTooLong = (flag: string): Outcome =>
  invalid(`${flag} is longer than ${MAX_REMARK} characters. Shorten it.`);

/** Who approves or rejects, where nobody is named. */
export async function reviewerName(env: Env, git: Git): Promise<string> {
  const named = env.GITHUB_ACTOR || env.GITLAB_USER_LOGIN || (await git.try(['config', 'user.email']))?.trim();
  return named || env.USER || `uid ${process.getuid?.()} on ${os.hostname()}`;
}
