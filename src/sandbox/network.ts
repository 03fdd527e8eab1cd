import net from 'node:net';
import { pipeline } from 'node:stream/promises';
import { matchesHost } from '../gate/hosts.ts';
import type { HostProxy } from '../net/proxy.ts';
import { PROXIES, type Variables } from './environment.ts';
import type { LauncherOptions } from './launcher.ts';
import type { OuterSandbox } from './outer.ts';

const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

export async function startProxy(sandbox: OuterSandbox, options: LauncherOptions): Promise<HostProxy> {
  const [listener, { serveProxy }] = await Promise.all([sandbox.listen(0), import('../net/proxy.ts')]);
  const proxy = serveProxy(listener, options);
  void sandbox.exited.then(proxy.close);
  return proxy;
}

/** Makes a port of the host's loopback answer on the sandbox's. */
export async function forwardService(sandbox: OuterSandbox, port: number): Promise<void> {
  const listener = await sandbox.listen(port);
  listener.on('connection', (client) => {
    client.allowHalfOpen = true;
    const service = net.connect({
      host: 'localhost',
      port,
      autoSelectFamily: true,
      allowHalfOpen: true,
      noDelay: true,
    });
    void Promise.allSettled([pipeline(client.setNoDelay(), service), pipeline(service, client)]);
    // A service that never hangs up must not keep the runner alive.
    service.unref();
    client.unref();
  });
  void sandbox.exited.then(() => listener.close());
}

/** A loopback name means the sandbox's own loopback, unless `hosts` names it outright. */
export function proxyVariables(url: string, hosts: string[], env: Variables): Variables {
  const named = hosts.filter((pattern) => !pattern.includes('*'));
  const direct = LOOPBACK.filter((name) => !named.some((pattern) => matchesHost(pattern, name)));
  const proxies = PROXIES.map((name) => [name, name.toLowerCase() === 'no_proxy' ? direct.join(',') : url]);
  const { hostname, port } = new URL(url);
  const java = [
    ...['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=${hostname} -D${scheme}.proxyPort=${port}`),
    // Java goes straight to every loopback name unless this is empty.
    ...(direct.length < LOOPBACK.length ? ['-Dhttp.nonProxyHosts='] : []),
    // Maven 3.9 ignores the settings above without this.
    '-Daether.connector.http.useSystemProperties=true',
    // Java does not read HOME.
    `-Duser.home="${env.HOME}"`,
  ];
  const JAVA_TOOL_OPTIONS = [env.JAVA_TOOL_OPTIONS ?? [], java].flat().join(' ');
  return { ...Object.fromEntries(proxies), NODE_USE_ENV_PROXY: '1', JAVA_TOOL_OPTIONS };
}
