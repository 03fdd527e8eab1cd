import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { traceSubscribers } from '../../src/telemetry/subscriber.ts';
import { never, startDownReceiver, startReceiver } from '../hooks/receiver.ts';
import { sample } from '../report/sample.ts';

const TRACE = '0af7651916cd43dd8448eb211c80319c';
const PARENT = 'b7ad6b7169203331';

/** Traces an act, and gives the warnings. */
async function traced(env) {
  const warnings = [];
  const [{ listener, flush }] = traceSubscribers(env, (event) => warnings.push(event.message));
  sample().events.forEach(listener);
  await flush(15_000);
  return warnings;
}

const valuesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

test('a stage is one span under the job, with a span for each request, call and check, and no content', async () => {
  const { url, requests } = await startReceiver();
  const warnings = await traced({
    OTEL_EXPORTER_OTLP_ENDPOINT: `${url}/`,
    OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Bearer%20made-up',
    OTEL_SERVICE_NAME: 'ci',
    OTEL_RESOURCE_ATTRIBUTES: 'team=platform',
    TRACEPARENT: `00-${TRACE}-${PARENT}-01`,
  });
  expect(warnings).toEqual([]);
  expect(requests).toMatchObject([{ path: '/v1/traces', headers: { authorization: 'Bearer made-up' } }]);
  const [{ resource, scopeSpans }] = requests[0].body.resourceSpans;
  expect(valuesOf(resource)).toMatchObject({ 'service.name': 'ci', team: 'platform' });

  const { spans } = scopeSpans[0];
  const stage = spans.pop();
  expect(stage).toMatchObject({ name: 'invoke_agent fix', traceId: TRACE, parentSpanId: PARENT });
  expect(spans.map(({ name, status }) => [name, status.code])).toEqual([
    ['chat some-model', 0],
    ['execute_tool edit_file', 0],
    ['execute_tool shell_exec', 0],
    ['execute_tool shell_exec', 2],
    ['execute_tool shell_exec', 0],
    ['check verify', 0],
  ]);
  expect(new Set(spans.map((span) => span.parentSpanId))).toEqual(new Set([stage.spanId]));
  expect(valuesOf(spans[0])).toMatchObject({
    'gen_ai.provider.name': 'anthropic',
    'gen_ai.usage.input_tokens': 12_000,
  });
  expect(BigInt(spans[0].endTimeUnixNano) - BigInt(spans[0].startTimeUnixNano)).toBe(900_000_000n);
  expect(requests[0].raw).not.toMatch(/npm |sum\.js|passed|Done|Releases/);
});

test('protobuf is sent where it is asked for', async () => {
  const seen = [];
  const server = http.createServer(async (request, response) => {
    seen.push(request.url, request.headers['content-type'], (await buffer(request)).includes('invoke_agent fix'));
    response.end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const OTEL_EXPORTER_OTLP_TRACES_ENDPOINT = `http://127.0.0.1:${server.address().port}/own`;
  await traced({ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/protobuf' });
  expect(seen).toEqual(['/own', 'application/x-protobuf', true]);
});

test.each([
  ['is down', startDownReceiver, {}, /not exported/],
  ['never answers', () => startReceiver(never), {}, /did not answer in time/],
  ['refuses', () => startReceiver(() => ({ status: 401 })), {}, /HTTP 401/],
  ['speaks gRPC', startReceiver, { OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, /http\/json or http\/protobuf/],
])('a collector that %s costs one warning', async (_, start, env, warning) => {
  const { url } = await start();
  expect(await traced({ OTEL_EXPORTER_OTLP_ENDPOINT: url, ...env })).toEqual([expect.stringMatching(warning)]);
});

test.each([{}, { OTEL_SDK_DISABLED: 'true' }, { OTEL_TRACES_EXPORTER: 'none' }])('%j turns tracing off', (env) => {
  const endpoint = Object.keys(env).length > 0 && { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:9' };
  expect(traceSubscribers({ ...env, ...endpoint }, () => {})).toEqual([]);
});
