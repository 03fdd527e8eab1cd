import http from 'node:http';
import { onTestFinished } from 'vitest';

/** A loopback server. `answer` gets `{ url, method, headers, json }` and the response; what it returns goes as JSON. */
export async function serve(answer) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const { url, method, headers } = request;
    requests.push({ url, method, headers, json: body ? JSON.parse(body) : undefined });
    const json = await answer(requests.at(-1), response, request);
    if (json && json !== response) response.end(JSON.stringify(json));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
