import { randomBytes } from 'node:crypto';
import http from 'node:http';
import type net from 'node:net';
import type { TokenCounts } from '../adapter.ts';
import type { ModelError } from '../error.ts';
import { readReply } from './count.ts';
import { type RelayOptions, relay, sendError } from './relay.ts';
import { type GatewayRefusal, type ScreenRules, screenRequest } from './screen.ts';

const MAX_REQUEST_MIB = 32;
const MAX_CONNECTIONS = 256;
/** Further requests wait unread. This bounds the memory in use, and how far requests in flight can pass a limit. */
const MAX_IN_FLIGHT = 8;

export interface GatewayReply {
  model: string;
  tokens: TokenCounts;
  text: string;
  duration_ms: number;
}

export interface GatewayOptions extends RelayOptions, ScreenRules {
  /** Before each request that costs something. Resolves to why it may not be made, if so. */
  admit(): Promise<string | undefined>;
  onReply(reply: GatewayReply): void;
  /** After each such request, with the provider's error if it failed. */
  onResult(model: string, error?: ModelError): void;
  onRefusal(why: string): void;
  /** A request was changed. */
  warn(message: string): void;
  /** One of the callbacks above threw. */
  onFault(error: unknown): void;
}

export interface Gateway {
  port: number;
  /** The stand-in key, which is worth nothing elsewhere. */
  key: string;
  /** Drops every connection, and resolves once what they spent is counted. */
  hangUp(): Promise<unknown>;
  close(): Promise<unknown>;
}

async function readRequest(request: http.IncomingMessage, key: string): Promise<string | GatewayRefusal> {
  const { authorization, 'x-api-key': anthropic, 'x-goog-api-key': google } = request.headers;
  if (request.method !== 'POST') return { status: 404, refusal: 'only POST is passed on' };
  if (![authorization?.replace(/^Bearer /i, ''), anthropic, google].includes(key)) {
    return { status: 401, refusal: "the key is not the one in the agent's environment" };
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MAX_REQUEST_MIB * 2 ** 20) chunks.push(chunk);
  }
  const tooLarge = { status: 413, refusal: `the request is larger than ${MAX_REQUEST_MIB} MiB` };
  return size > MAX_REQUEST_MIB * 2 ** 20 ? tooLarge : Buffer.concat(chunks).toString();
}

/** Serves the task's model on a listening socket, to an agent that must not hold the key. */
export function serveGateway(listener: net.Server, options: GatewayOptions): Gateway {
  const key = `stand-in-${randomBytes(16).toString('hex')}`;
  const handling = new Set<Promise<void>>();

  async function handle(incoming: http.IncomingMessage, response: http.ServerResponse, signal: AbortSignal) {
    const text = await readRequest(incoming, key).catch(() => undefined);
    if (text === undefined) return;
    const request = typeof text === 'string' ? screenRequest(options, incoming.url ?? '', text) : text;
    if ('refusal' in request) {
      // Agents ask whether the server is up, and for its models, and do without an answer.
      if (incoming.method === 'POST') options.onRefusal(request.refusal);
      return sendError(response, request.status, `The runner's gateway refused this: ${request.refusal}.`);
    }
    for (const field of request.dropped)
      options.warn(`The gateway left out the unknown field "${field.slice(0, 80)}".`);
    const forbidden = request.free ? undefined : await options.admit();
    // Agents would try again after 429 or 402.
    if (forbidden) return sendError(response, 400, forbidden);
    if (signal.aborted) return;

    const start = performance.now();
    const { reply, error } = await relay(options, request, incoming.headers, response, signal);
    if (request.free) return;
    const duration_ms = Math.round(performance.now() - start);
    const read = reply === undefined ? undefined : readReply(request, reply);
    if (read) options.onReply({ tokens: read.tokens, text: read.text, model: request.model, duration_ms });
    options.onResult(request.model, read?.error ?? error);
  }

  const inFlight = new Set<Promise<void>>();
  const server = http.createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (incoming, response) => {
    const gone = new AbortController();
    response.on('close', () => response.writableFinished || gone.abort());
    const done = inTurn(() => handle(incoming, response, gone.signal)).catch((error) => {
      response.destroy();
      options.onFault(error);
    });
    track(handling, done);
  });

  async function inTurn(work: () => Promise<void>): Promise<void> {
    while (inFlight.size >= MAX_IN_FLIGHT) await Promise.race(inFlight).catch(() => {});
    await track(inFlight, work());
  }

  const sockets = new Set<net.Socket>();
  listener.maxConnections = MAX_CONNECTIONS;
  listener.on('connection', (socket) => {
    sockets.add(socket.setNoDelay().on('close', () => sockets.delete(socket)));
    server.emit('connection', socket);
  });

  function hangUp(): Promise<unknown> {
    for (const socket of sockets) socket.destroy();
    return Promise.all(handling);
  }
  function close(): Promise<unknown> {
    listener.close();
    return hangUp();
  }
  return { port: (listener.address() as net.AddressInfo).port, key, hangUp, close };
}

/** Keeps a promise in the set until it settles. */
function track(set: Set<Promise<void>>, promise: Promise<void>): Promise<void> {
  const tracked = promise.finally(() => set.delete(tracked));
  set.add(tracked);
  return tracked;
}
