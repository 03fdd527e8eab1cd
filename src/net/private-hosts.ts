import net from 'node:net';
import { atMost } from '../os/process.ts';
import { isPublic } from './address.ts';
import { endpointOf, lookUp, type Resolver } from './route.ts';

const LOOKUP_MS = 3000;

/** Those of these `host` or `host:port` that have a private address. One that does not resolve in time is left out. */
export async function privateAmong(hosts: string[], resolver: Resolver = lookUp): Promise<string[]> {
  const found = new Set<string>();
  const examine = async (entry: string): Promise<void> => {
    const { host } = endpointOf(new URL(`https://${entry}`));
    if (!(net.isIP(host) ? [host] : await resolver(host)).every(isPublic)) found.add(entry);
  };
  await atMost(LOOKUP_MS, Promise.allSettled(hosts.map(examine)));
  return hosts.filter((entry) => found.has(entry));
}
