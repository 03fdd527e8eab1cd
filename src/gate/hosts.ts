import { fnmatch } from '../core/fnmatch.ts';
import type { Policy } from './policy.ts';

/** A pattern is `example.com`, `*.example.com` or `*`, and with `:8080` it admits that port alone. */
export function matchesHost(pattern: string, host: string, port?: number): boolean {
  const [name, only] = split(pattern);
  if (only !== undefined && port !== undefined && only !== port) return false;
  return fnmatch(bare(name), bare(host));
}

export function hostAllowed(policy: Policy, host: string, port?: number): boolean {
  return policy.every(({ network }) => network.allow.some((pattern) => matchesHost(pattern, host, port)));
}

/** For an entry of a task's or a plan's `hosts`. */
export const entryAllowed = (policy: Policy, entry: string): boolean => hostAllowed(policy, ...split(entry));

/** Whether the host may have a private address. */
export function privateAllowed(policy: Policy, host: string, port?: number): boolean {
  return policy.every(({ network }) => network.private.some((pattern) => matchesHost(pattern, host, port)));
}

function split(pattern: string): [name: string, port?: number] {
  const [, name = pattern, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(pattern) ?? [];
  return [name, port === undefined ? undefined : Number(port)];
}

/** Without letter case, an IPv6 address's brackets or a final dot. */
const bare = (host: string): string => host.toLowerCase().replace(/^\[(.*)\]$|\.$/, '$1');
