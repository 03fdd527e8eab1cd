import { entryAllowed } from '../../gate/hosts.ts';
import { findRoute, UrlRefusal } from '../../net/route.ts';
import { atMost } from '../../os/process.ts';
import type { RunContext } from '../../runtime/context.ts';
import { probeFor } from '../../runtime/sandbox-level.ts';

const LOOKUP_MS = 3000;

/** Looks up the task's hosts as the sandbox's proxy would. It connects to none of them. */
export async function examineHosts(context: RunContext, warn: (message: string) => void): Promise<string | undefined> {
  const { task, policy } = context.config;
  const allowed = task.hosts.filter((host) => entryAllowed(policy, host));
  for (const host of task.hosts.filter((one) => !allowed.includes(one))) {
    warn(`${host} is outside the policy's network.allow, so commands cannot reach it. Allow it there.`);
  }
  const refused = new Set<string>();
  const lookUp = (host: string): Promise<unknown> =>
    findRoute(new URL(`https://${host}`), { policy, env: context.options.env }).catch(
      (error) => error instanceof UrlRefusal && refused.add(host),
    );
  await atMost(LOOKUP_MS, Promise.all(allowed.filter(isOneHost).map(lookUp)));
  if (refused.size === 0) return allowed.join(', ') || undefined;

  const names = allowed.filter((host) => refused.has(host)).join(', ');
  const message = `The sandbox refuses a private address, as at ${names}. If it is yours, list it in the policy's network.private.`;
  if ((await probeFor(context)).level !== 'none') throw new Error(message);
  warn(message);
  return undefined;
}

const isOneHost = (pattern: string): boolean => !/[*?]/.test(pattern) && URL.canParse(`https://${pattern}`);
