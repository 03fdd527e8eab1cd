import { fnmatch } from './fnmatch.ts';
import type { Policy } from './policy.ts';

/** A pattern is `example.com`, `*.example.com` or `*`, and with `:8080` it admits that port alone. */
export function matchesHost(pattern: string, host: string, port?: number): boolean {
  const [, name = pattern, only] = /^(\[.*\]|[^:]*):(\d+)$/.exec(pattern) ?? [];
  if (only !== undefined && port !== undefined && Number(only) !== port) return false;
  return fnmatch(bare(name), bare(host));
}

export function hostAllowed(policy: Policy, host: string, port?: number): boolean {
  return policy.every(({ network }) => network.allow.some((pattern) => matchesHost(pattern, host, port)));
}

/** Whether the host may have a private address. */
export function privateAllowed(policy: Policy, host: string, port?: number): boolean {
  return policy.every(({ network }) => network.private.some((pattern) => matchesHost(pattern, host, port)));
}

/** Without letter case, an IPv6 address's brackets or a final dot. */
const bare = (host: string): string => host.toLowerCase().replace(/^\[(.*)\]$|\.$/, '$1');
