import { failed, invalid, type Outcome, refused, StageError } from '../core/result.ts';
import { count } from '../core/wording.ts';
import type { ForgeHost } from '../forge/host.ts';
import { platformOf } from '../forge/open.ts';
import type { Env } from '../os/env.ts';
import { type PostedApproval, postApprovals, type QueueSelection, selected } from './queue/approve.ts';
import { listingOf, type QueueListing } from './queue/listing.ts';
import { type ScanOptions, scan } from './queue/scan.ts';

export interface QueueOptions extends ScanOptions {
  env: Env;
}

export interface QueueApprovals extends Outcome {
  version: 1;
  by: string;
  approvals: PostedApproval[];
}

const NAME = /^(?!\.+(\/|$))[\w.-]+(\/(?!\.+(\/|$))[\w.-]+)*$/;

async function hostFor({ names, env, signal, onProgress }: QueueOptions): Promise<ForgeHost> {
  const wrong = names.find((name) => !NAME.test(name));
  if (wrong !== undefined) {
    throw new StageError(
      invalid(`"${wrong}" is not a name. Write a repository as acme/api, or an organisation as acme.`),
    );
  }
  const host = await platformOf(env).host?.({ signal, onWait: onProgress });
  if (host) return host;
  const github = 'GH_TOKEN (and GITHUB_API_URL, unless the forge is github.com)';
  throw new StageError(invalid(`The queue needs your token. Set ${github}, or GITLAB_TOKEN and CI_API_V4_URL.`));
}

/** What waits for a person in the repositories. It writes nothing. */
export const listQueue = async (options: QueueOptions): Promise<QueueListing> =>
  listingOf(await scan(await hostFor(options), options));

/** Reads the queue again, and comments on exactly the plans that the ids stood for when they were listed. */
export async function approveQueue(options: QueueOptions & QueueSelection): Promise<QueueApprovals> {
  const host = await hostFor(options);
  const user = await host.user();
  if (user.bot)
    throw new StageError(refused('unauthorized', `The token is that of ${user.login}, a bot. Use your own.`));
  const plans = selected(await scan(host, options), options);
  const approvals = await postApprovals(host, user, plans, options);

  const ended = (wanted: PostedApproval['status']): number =>
    approvals.filter(({ status }) => status === wanted).length;
  const summary = `${user.login} approved ${ended('approved')} of ${count(plans.length, 'plan')}.`;
  const outcome: Outcome = ended('failed')
    ? failed('publish', `${summary} List the queue again for the rest.`)
    : ended('refused')
      ? refused('unauthorized', `${summary} Somebody else must approve the rest.`)
      : { status: 'succeeded', summary };
  return { version: 1, ...outcome, by: user.login, approvals };
}
