import { BlockList, isIP } from 'node:net';
import { invalid, StageError } from '../core/result.ts';
import type { Env } from '../os/env.ts';

const PROXY_VARIABLES: Record<string, string[]> = {
  'http:': ['http_proxy', 'HTTP_PROXY'],
  'https:': ['https_proxy', 'HTTPS_PROXY'],
};

/**
 * `fetch`, through the proxy that `env` names. It applies no URL policy.
 * A private CA needs no code here: Node adds NODE_EXTRA_CA_CERTS to every TLS connection.
 */
export function createFetch(env: Env): typeof fetch {
  const proxied = Object.values(PROXY_VARIABLES).some((names) => names.some((name) => env[name]));
  if (!proxied) return (input, init) => fetch(input, init);
  let dispatcher: Promise<unknown> | undefined;
  return async (input, init) => {
    dispatcher ??= import('./dispatcher.ts').then(({ routeBy }) => routeBy((url) => upstreamProxy(env, url)));
    return fetch(input, { ...init, dispatcher: await dispatcher } as RequestInit);
  };
}

/** The proxy for `url`: HTTPS_PROXY or HTTP_PROXY by its scheme, unless NO_PROXY lists its host. */
export function upstreamProxy(env: Env, url: URL | string): URL | undefined {
  const target = new URL(url);
  const name = PROXY_VARIABLES[target.protocol]?.find((candidate) => env[candidate]);
  const exempt = (env.no_proxy || env.NO_PROXY || '').toLowerCase().split(/[\s,]+/);
  if (!name || exempt.some((entry) => entry && exempts(entry, target))) return undefined;
  const value = String(env[name]).trim();
  const address = value.includes('://') ? value : `http://${value}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  // The value stays out of the message, since it may hold a password.
  throw new StageError(
    invalid(`${name} is not an http or https URL. Set it to something like http://proxy.example:3128.`),
  );
}

/** An entry is `*`, an address range, or a host and its subdomains, with an optional port. */
function exempts(entry: string, target: URL): boolean {
  const host = target.hostname.replace(/^\[|\]$|\.$/g, '');
  if (entry === '*') return true;
  if (entry.includes('/')) return inRange(host, entry);
  const [, name = entry, port] = (isIP(entry) ? null : /^\[?(.*?)\]?(?::(\d+))?$/.exec(entry)) ?? [];
  if (port && port !== (target.port || (target.protocol === 'https:' ? '443' : '80'))) return false;
  const domain = name.replace(/^\*?\./, '');
  return host === domain || (!isIP(host) && host.endsWith(`.${domain}`));
}

function inRange(host: string, range: string): boolean {
  const [network = '', prefix = ''] = range.split('/');
  const version = isIP(network);
  if (!version || version !== isIP(host) || !/^\d+$/.test(prefix)) return false;
  if (Number(prefix) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(network, Number(prefix), family);
  return list.check(host, family);
}
