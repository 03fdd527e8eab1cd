import http from 'node:http';
import https from 'node:https';
import { text as readText } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { awsFrame, cloudOf, fromCloud } from './model-clouds.ts';
import { CLOSERS, LATE_ERRORS, REPLIES } from './model-replies.ts';
import { checkRequest } from './model-rules.ts';

const WIRES = { messages: 'anthropic', responses: 'responses', completions: 'chat' };
const USAGE = { input: 100, output: 10, cache_read: 0, cache_write: 0 };

const frame = (event) =>
  `${event.type ? `event: ${event.type}\n` : ''}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`;

function refuse(response, { status, error = { message: 'Scripted failure' }, body, headers }) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body ?? { type: 'error', error }));
}

function stream(response, { wire, cloud }, events, { fault, error }) {
  if (fault === 'silence') return;
  if (fault === 'hangup') return response.destroy();
  if (cloud === 'bedrock') {
    response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' });
    const sent = error ? [...events.slice(0, -1), { exception: error }] : [...events, ...CLOSERS[wire]];
    return response.end(Buffer.concat(sent.map(awsFrame)));
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const unfinished = events.slice(0, -1).map(frame).join('');
  if (fault === 'stall') response.write(unfinished);
  else if (fault === 'reset') response.write(unfinished, () => response.destroy());
  else if (fault === 'eof') response.end(unfinished);
  else if (error) response.end(unfinished + frame(LATE_ERRORS[wire](error)));
  else response.end([...events, ...CLOSERS[wire]].map(frame).join(''));
}

/**
 * A model on loopback that speaks all three wire formats, also as the clouds wrap them, and answers 400 to what the
 * real API would refuse. `script` is a list of turns, or a function (it may be async) from a request to a turn.
 * A turn has any of:
 *
 *   text, calls: [{tool, input}]    the reply; an `input` that is a string is sent as it stands
 *   thinking, cut, finish           signed reasoning; ended by the output limit; another finish reason
 *   usage                           {input, output, cache_read, cache_write}, or null for none
 *   status, error, body, headers    an HTTP error; `error` alone arrives inside the stream
 *   fault                           'reset', 'eof' or 'stall' before the last event; 'silence' or 'hangup' at once
 *   events                          the stream itself
 *
 * Each of `requests` is {wire, path, headers, body, text, tools, answers}: `text` is the body as sent, `tools` the
 * names offered, `answers` the tool results so far, and `refused` is set if it broke a rule. The rules cover only
 * what our own loop sends, so an outside agent needs `rules: false`.
 */
export async function startModelServer(script, { tls, rules = true } = {}) {
  const requests = [];
  const thoughtful = new Set();
  let played = 0;

  async function answer(incoming, response) {
    const cloud = cloudOf(incoming.url);
    const wire = cloud ? 'anthropic' : WIRES[incoming.url.split('/').at(-1)];
    if (!wire) return refuse(response, { status: 404, error: { message: 'Not found' } });
    const text = await readText(incoming).catch(() => '{}');
    const request = { wire, cloud, path: incoming.url, headers: incoming.headers, body: JSON.parse(text), text };
    requests.push(request);
    try {
      if (rules) Object.assign(request, checkRequest(wire, cloud ? fromCloud(request) : request.body, thoughtful));
    } catch ({ message }) {
      request.refused = message;
      // A caller that is told its reasoning is stale may drop it.
      if (/different conversation|invalid_encrypted/.test(message)) thoughtful.clear();
      return refuse(response, { status: 400, error: { type: 'invalid_request_error', message } });
    }
    const number = ++played;
    const turn = typeof script === 'function' ? await script(request) : script[number - 1];
    if (!turn) return refuse(response, { status: 400, error: { message: `The script has no turn ${number}` } });
    if (turn.status) return refuse(response, turn);
    const calls = (turn.calls ?? []).map(({ tool, input = {} }, index) => ({
      id: `call_${number}_${index}`,
      name: tool,
      json: typeof input === 'string' ? input : JSON.stringify(input),
    }));
    if (turn.thinking) for (const { id } of calls) thoughtful.add(id);
    const usage = turn.usage === null ? undefined : { ...USAGE, ...turn.usage };
    stream(response, request, turn.events ?? REPLIES[wire]({ text: '', ...turn, calls, usage }, request.body), turn);
  }

  const server = tls ? https.createServer(tls, answer) : http.createServer(answer);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}/v1`, requests, close };
}
