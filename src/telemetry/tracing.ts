import { defaultTextMapGetter, ROOT_CONTEXT } from '@opentelemetry/api';
import { parseKeyPairsIntoRecord, W3CTraceContextPropagator } from '@opentelemetry/core';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import manifest from '../../package.json' with { type: 'json' };
import type { Listener } from '../events/event.ts';
import type { Env } from '../os/env.ts';
import { createExporter } from './exporter.ts';
import { spanRecorder } from './spans.ts';

/** The longest that a collector may hold up the end of a run. */
const STOP_MS = 1500;

/** `stop` sends what is left, and throws if any span was lost. */
export function startTracing(env: Env): { record: Listener; stop(ms: number): Promise<void> } {
  const stopping = new AbortController();
  const exporter = createExporter(env, stopping.signal);
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({
      'service.name': manifest.name,
      'service.version': manifest.version,
      ...parseKeyPairsIntoRecord(env.OTEL_RESOURCE_ATTRIBUTES),
      ...(env.OTEL_SERVICE_NAME && { 'service.name': env.OTEL_SERVICE_NAME }),
    }),
    spanProcessors: [new BatchSpanProcessor(exporter)],
  });
  const carrier = { traceparent: env.TRACEPARENT, tracestate: env.TRACESTATE };
  const job = new W3CTraceContextPropagator().extract(ROOT_CONTEXT, carrier, defaultTextMapGetter);

  async function stop(ms: number): Promise<void> {
    const timer = setTimeout(
      () => stopping.abort(new Error('the collector did not answer in time')),
      Math.min(ms, STOP_MS),
    );
    // The exporter knows of the failures of earlier batches too.
    await provider.shutdown().catch(() => {});
    await exporter.shutdown().finally(() => clearTimeout(timer));
  }
  return { record: spanRecorder(provider.getTracer(manifest.name, manifest.version), job), stop };
}
