import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import http from 'node:http';
import type net from 'node:net';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../core/result.ts';
import type { Emit } from '../events/event.ts';
import { matchesHost } from '../gate/hosts.ts';
import { dialRequest, dialTunnel } from './dial.ts';
import { endpointOf, findRoute, type HostRoute, type RouteOptions, UrlRefusal } from './route.ts';

/** One command's right to use the proxy. */
export interface ProxyCredential {
  /** The proxy's URL, with the password that identifies the command. */
  url: string;
  /** Also cuts the connections that were made with it. */
  revoke(): void;
}

export interface HostProxy {
  admit(command: ProxyUser): ProxyCredential;
  close(): void;
}

export interface ProxyUser {
  hosts: string[];
  /** With a reason, the host was listed and the policy refused it, so asking for it would not help. */
  onRefusal(host: string, reason?: string): void;
  /** Whether it holds the connection between these ports. That identifies it to Java, which sends no password. */
  owns(fromPort: number, toPort: number): Promise<boolean>;
}

interface ProxyClient extends ProxyUser {
  revoked: AbortSignal;
  /** Each refusal is recorded once, and its repeats are counted. */
  refusals: Map<string, ConnectionEvent & { repeats: number }>;
}

type ConnectionEvent = Extract<Parameters<Emit>[0], { type: 'connection' }>;

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade)$/;
const MAX_CONNECTIONS = 512;

/** Serves an HTTP proxy on a listening socket. It lets each command reach its own hosts, under the URL policy. */
export function serveProxy(listener: net.Server, options: RouteOptions & { emit: Emit }): HostProxy {
  const clients = new Map<string, ProxyClient>();

  async function identify({ headers, socket }: http.IncomingMessage): Promise<ProxyClient | undefined> {
    if (headers['proxy-authorization']) return clients.get(headers['proxy-authorization']);
    for (const client of clients.values()) {
      if (await client.owns(socket.remotePort ?? 0, port).catch(() => false)) return client;
    }
    return undefined;
  }

  /** Decides on a request and records that, then hands it to `relay`. Any failure becomes an HTTP answer. */
  async function handle(
    request: http.IncomingMessage,
    target: string,
    relay: (url: URL, route: HostRoute, signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const { socket } = request;
    const client = await identify(request);
    if (!client) return answer(socket, 407, 'Use the proxy URL in $HTTPS_PROXY, password included.');
    if (!URL.canParse(target)) return answer(socket, 400, 'The proxy needs an absolute URL.');
    const url = new URL(target);
    const closed = new AbortController();
    socket.once('close', () => closed.abort());
    try {
      await relay(url, await decide(url, client, options), AbortSignal.any([client.revoked, closed.signal]));
    } catch (error) {
      answer(socket, error instanceof UrlRefusal ? 403 : 502, messageOf(error));
    }
  }

  const server = http.createServer({ requestTimeout: 0 }, (request, response) =>
    handle(request, request.url ?? '', (url, route, signal) => forward(request, response, url, route, signal)),
  );
  server.on('connect', (request, client: Duplex, head: Buffer) =>
    handle(request, `https://${request.url}`, (_url, route, signal) => tunnel(client, head, route, signal)),
  );
  listener.maxConnections = MAX_CONNECTIONS;
  listener.on('connection', (socket) =>
    server.emit(
      'connection',
      socket.setNoDelay().on('error', () => {}),
    ),
  );
  const { port } = listener.address() as net.AddressInfo;

  return {
    admit(command) {
      const user = `command:${randomBytes(16).toString('hex')}`;
      const key = `Basic ${Buffer.from(user).toString('base64')}`;
      const revoking = new AbortController();
      setMaxListeners(0, revoking.signal);
      const client: ProxyClient = { ...command, revoked: revoking.signal, refusals: new Map() };
      clients.set(key, client);
      return {
        url: `http://${user}@127.0.0.1:${port}`,
        revoke() {
          clients.delete(key);
          revoking.abort();
          for (const refusal of client.refusals.values()) if (refusal.repeats > 0) options.emit(refusal);
        },
      };
    },
    close: () => void listener.close(),
  };
}

async function decide(url: URL, client: ProxyClient, options: RouteOptions & { emit: Emit }): Promise<HostRoute> {
  const { host, port } = endpointOf(url);
  const record = (allowed: boolean, reason?: string): void => {
    // After the command's end, the audit trail may be sealed.
    client.revoked.throwIfAborted();
    const event: ConnectionEvent = { type: 'connection', host, port, allowed, ...(reason && { reason }) };
    const earlier = allowed ? undefined : client.refusals.get(url.host);
    if (!allowed) client.refusals.set(url.host, { ...event, repeats: earlier ? earlier.repeats + 1 : 0 });
    if (!earlier) options.emit(event);
  };
  const listed = client.hosts.some((pattern) => matchesHost(pattern, host, port));
  const route = listed
    ? findRoute(url, options)
    : Promise.reject(new UrlRefusal(`${url.host} is not among this command's hosts. Ask for it.`));
  const found = await route.catch((error) => {
    record(!(error instanceof UrlRefusal), messageOf(error));
    if (error instanceof UrlRefusal) client.onRefusal(url.host, listed ? error.message : undefined);
    throw error;
  });
  record(true);
  return found;
}

async function tunnel(client: Duplex, head: Buffer, route: HostRoute, signal: AbortSignal): Promise<void> {
  const server = await dialTunnel(route, signal);
  client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
  server.write(head);
  await Promise.allSettled([pipeline(client, server), pipeline(server, client)]);
}

async function forward(
  request: http.IncomingMessage,
  response: http.ServerResponse,
  url: URL,
  route: HostRoute,
  signal: AbortSignal,
): Promise<void> {
  const { socket, path, headers } = await dialRequest(url, route, signal);
  const reply = await new Promise<http.IncomingMessage>((resolve, reject) => {
    // The Host header follows the URL that was checked, so that it cannot name another site on the same server.
    const fields = { ...endToEnd(request.headers), ...headers, host: url.host };
    const onward = http.request({ method: request.method, path, headers: fields, createConnection: () => socket });
    request.pipe(onward.on('response', resolve).on('error', reject));
  });
  response.writeHead(reply.statusCode ?? 502, { ...endToEnd(reply.headers), connection: 'close' });
  await pipeline(reply, response).catch(() => response.destroy());
}

const endToEnd = (headers: http.IncomingHttpHeaders): http.IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));

function answer(socket: Duplex, status: number, message: string): void {
  const body = `gated-runner: ${message}\n`;
  const head = [
    `HTTP/1.1 ${status} ${http.STATUS_CODES[status]}`,
    ...(status === 407 ? ['Proxy-Authenticate: Basic realm="gated-runner"'] : []),
    'Content-Type: text/plain; charset=utf-8',
    `Content-Length: ${Buffer.byteLength(body)}`,
    'Connection: close',
  ];
  socket.resume().end(`${head.join('\r\n')}\r\n\r\n${body}`);
}
