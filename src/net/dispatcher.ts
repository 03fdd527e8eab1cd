import { Agent, type Dispatcher, Pool, ProxyAgent } from 'undici';

/** Chooses for each origin, so that a redirect is routed by where it leads. */
export function routeBy(proxyFor: (origin: URL | string) => URL | undefined): Dispatcher {
  return new Agent({
    factory(origin, options): Dispatcher {
      const proxy = proxyFor(origin);
      // Many proxies allow CONNECT only to port 443, so plain HTTP is forwarded and not tunnelled.
      return proxy ? new ProxyAgent({ uri: proxy.href, proxyTunnel: false }) : new Pool(origin, options);
    },
  });
}
