import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import tls from 'node:tls';
import { endpointOf, type HostRoute } from './route.ts';

/** A connection on which to send one request, with the target and the extra headers that it needs there. */
export interface RequestSocket {
  socket: net.Socket;
  path: string;
  headers: Record<string, string>;
}

/** Connects for one HTTP request. The signal ends the connection at any time. */
export async function dialRequest(url: URL, route: HostRoute, signal: AbortSignal): Promise<RequestSocket> {
  const path = url.pathname + url.search;
  if (url.protocol === 'https:') {
    return { socket: await secure(await dialTunnel(route, signal), route.host), path, headers: {} };
  }
  if (!route.proxy) return { socket: await connectChecked(route, signal), path, headers: {} };
  // Most proxies refuse a tunnel to port 80, and want the whole URL instead.
  const socket = await connectToProxy(route.proxy, signal);
  return { socket, path: url.origin + path, headers: credentialsOf(route.proxy) };
}

/** Opens a stream of bytes to the host. The signal ends it at any time. */
export async function dialTunnel(route: HostRoute, signal: AbortSignal): Promise<net.Socket> {
  if (!route.proxy) return connectChecked(route, signal);
  const socket = await connectToProxy(route.proxy, signal);
  const target = `${net.isIPv6(route.host) ? `[${route.host}]` : route.host}:${route.port}`;
  const headers = { host: target, ...credentialsOf(route.proxy) };
  const request = http.request({ method: 'CONNECT', path: target, headers, createConnection: () => socket }).end();
  const [{ statusCode }, , head] = await once(request, 'connect');
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`The proxy at ${route.proxy.host} answered ${statusCode} for ${target}.`);
  }
  socket.unshift(head);
  return socket;
}

/** Uses the addresses that the policy checked, so a second DNS answer has no say. */
function connectChecked({ host, port, addresses }: HostRoute, signal: AbortSignal): Promise<net.Socket> {
  const answer = addresses.map((address) => ({ address, family: net.isIP(address) }));
  const lookup: net.LookupFunction = (_host, _options, done) => process.nextTick(done, null, answer);
  return connect({ host, port, lookup, autoSelectFamily: true }, signal);
}

async function connectToProxy(proxy: URL, signal: AbortSignal): Promise<net.Socket> {
  const { host, port } = endpointOf(proxy);
  const socket = await connect({ host, port }, signal);
  return proxy.protocol === 'https:' ? secure(socket, host) : socket;
}

async function connect(options: net.TcpNetConnectOpts, signal: AbortSignal): Promise<net.Socket> {
  signal.throwIfAborted();
  // An error between two owners of the socket must not end the process: the next one finds it closed.
  const socket = net.connect({ ...options, signal, noDelay: true }).on('error', () => {});
  await once(socket, 'connect');
  return socket;
}

async function secure(plain: net.Socket, host: string): Promise<net.Socket> {
  const socket = tls.connect({ socket: plain, host, ...(!net.isIP(host) && { servername: host }) });
  socket.on('error', () => {});
  await once(socket, 'secureConnect');
  return socket;
}

function credentialsOf({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  const pair = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return { 'proxy-authorization': `Basic ${Buffer.from(pair).toString('base64')}` };
}
