import http from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A webhook receiver on loopback. `answer` gives `{status?, headers?, body?}`, or a promise of it. */
export async function startReceiver(answer = () => ({})) {
  const requests = [];
  const server = http.createServer(async (incoming, response) => {
    const raw = await text(incoming).catch(() => undefined);
    if (raw === undefined) return;
    const request = { path: incoming.url, headers: incoming.headers, raw, body: JSON.parse(raw) };
    const { status = 200, headers, body } = await answer(request, requests.push(request));
    response.writeHead(status, headers).end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server };
}

export const never = () => new Promise(() => {});

/** It keeps its port, so that no other test's server can be given it, and drops every connection. */
export async function startDownReceiver() {
  const receiver = await startReceiver();
  receiver.server.on('connection', (socket) => socket.destroy());
  return receiver;
}
