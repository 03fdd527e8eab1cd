import dns from 'node:dns/promises';
import net from 'node:net';
import { messageOf } from '../core/result.ts';
import { hostAllowed, privateAllowed } from '../gate/hosts.ts';
import type { Policy } from '../gate/policy.ts';
import type { Env } from '../os/env.ts';
import { isPublic } from './address.ts';
import { upstreamProxy } from './fetch.ts';

export type Resolver = (host: string) => Promise<string[]>;

export interface RouteOptions {
  policy: Policy;
  env: Env;
  resolver?: Resolver;
}

/** A way to a host that the URL policy allows: straight to the addresses that it checked, or by the owner's proxy. */
export interface HostRoute {
  host: string;
  port: number;
  addresses: string[];
  proxy?: URL;
}

/** The URL policy said no, as opposed to the network failing. */
export class UrlRefusal extends Error {}

/** Names that mean something local to whoever resolves them. */
const LOCAL_NAME = /^[^.]*\.?$|\.(localhost|local|localdomain|internal|home\.arpa)\.?$/;

/** `URL` has already reduced every spelling of an address, such as `0x7f.1`, to the usual one. */
export const endpointOf = (url: URL): { host: string; port: number } => ({
  host: url.hostname.replace(/^\[|\]$/g, ''),
  port: Number(url.port || (url.protocol === 'https:' ? 443 : 80)),
});

/** Applies the URL policy. The name is looked up once, and only if it is allowed: a lookup can relay data out too. */
export async function findRoute(url: URL, { policy, env, resolver = lookUp }: RouteOptions): Promise<HostRoute> {
  if (url.protocol !== 'http:' && url.protocol !== 'https:') {
    throw new UrlRefusal(`Only http and https URLs are allowed, not ${url.protocol}`);
  }
  const { host, port } = endpointOf(url);
  if (!hostAllowed(policy, host, port)) throw new UrlRefusal(`${url.host} is not in the policy's network.allow.`);

  const proxy = upstreamProxy(env, url);
  const addresses = net.isIP(host)
    ? [host]
    : await resolver(host).catch((error) => {
        // Behind a proxy, often only the proxy can resolve public names.
        if (proxy) return [];
        throw new Error(`Cannot resolve ${host} (${messageOf(error)}). Check the name.`);
      });
  if (addresses.length === 0 && !proxy) throw new Error(`${host} has no address. Check the name.`);

  const isPrivate =
    addresses.length === 0
      ? LOCAL_NAME.test(host)
      : addresses.some((address) => !isPublic(address) && !privateAllowed(policy, address, port));
  if (isPrivate && !privateAllowed(policy, host, port)) {
    throw new UrlRefusal(`${url.host} has a private address, and is not in the policy's network.private.`);
  }
  return { host, port, addresses, proxy };
}

export const lookUp: Resolver = async (host) => (await dns.lookup(host, { all: true })).map(({ address }) => address);
