import { ExportResultCode, parseKeyPairsIntoRecord } from '@opentelemetry/core';
import { JsonTraceSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { ReadableSpan, SpanExporter } from '@opentelemetry/sdk-trace-base';
import { messageOf } from '../core/result.ts';
import { deadline } from '../net/deadline.ts';
import { createFetch } from '../net/fetch.ts';
import type { Env } from '../os/env.ts';

const PROTOCOLS = new Map([
  ['http/json', { serializer: JsonTraceSerializer, type: 'application/json' }],
  ['http/protobuf', { serializer: ProtobufTraceSerializer, type: 'application/x-protobuf' }],
]);

/** OTLP over HTTP, through the owner's proxy. `shutdown` waits for the requests, and throws the first failure. */
export function createExporter(env: Env, signal: AbortSignal): SpanExporter {
  const setting = (name: string): string | undefined =>
    env[`OTEL_EXPORTER_OTLP_TRACES_${name}`]?.trim() || env[`OTEL_EXPORTER_OTLP_${name}`]?.trim() || undefined;
  const protocol = PROTOCOLS.get(setting('PROTOCOL') ?? 'http/json');
  if (!protocol) throw new Error(`the protocol must be ${[...PROTOCOLS.keys()].join(' or ')}`);
  const { serializer, type } = protocol;
  const base = (setting('ENDPOINT') ?? 'http://localhost:4318').replace(/\/$/, '');
  const url = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT?.trim() || `${base}/v1/traces`;
  const headers = {
    ...parseKeyPairsIntoRecord(env.OTEL_EXPORTER_OTLP_HEADERS),
    ...parseKeyPairsIntoRecord(env.OTEL_EXPORTER_OTLP_TRACES_HEADERS),
    'content-type': type,
  };
  const send = createFetch(env);
  const failures: Promise<Error | undefined>[] = [];

  async function post(spans: ReadableSpan[]): Promise<undefined> {
    const timeout = deadline((Number(setting('TIMEOUT')) || 10_000) / 1000);
    const body = serializer.serializeRequest(spans) as Uint8Array<ArrayBuffer>;
    const response = await send(url, {
      method: 'POST',
      headers,
      body,
      redirect: 'manual',
      signal: AbortSignal.any([signal, timeout]),
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`the collector answered HTTP ${response.status}`);
  }

  return {
    export(spans, done) {
      // `fetch` says only "fetch failed", and keeps the reason in the cause.
      const failure = post(spans).catch((error) => new Error(error.cause?.code ?? messageOf(error)));
      failures.push(failure);
      void failure.then((error) => done({ code: error ? ExportResultCode.FAILED : ExportResultCode.SUCCESS, error }));
    },
    async shutdown() {
      const failure = (await Promise.all(failures)).find(Boolean);
      if (failure) throw failure;
    },
  };
}
