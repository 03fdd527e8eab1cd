import { messageOf } from '../core/result.ts';
import type { Emit, RunEvent } from '../events/event.ts';
import type { Subscriber } from '../events/stream.ts';
import type { Env } from '../os/env.ts';

function isConfigured(env: Env): boolean {
  const exporters = env.OTEL_TRACES_EXPORTER?.trim().toLowerCase();
  if (env.OTEL_SDK_DISABLED?.trim().toLowerCase() === 'true' || (exporters && !exporters.includes('otlp')))
    return false;
  return Boolean(env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT || exporters);
}

/** OpenTelemetry traces, if the standard variables ask for them. Only then are the packages loaded. */
export function traceSubscribers(env: Env, emit: Emit): Subscriber[] {
  if (!isConfigured(env)) return [];
  const waiting: RunEvent[] = [];
  let record = (event: RunEvent): void => void waiting.push(event);
  const tracing = import('./tracing.ts').then(({ startTracing }) => {
    const started = startTracing(env);
    record = started.record;
    for (const event of waiting.splice(0)) record(event);
    return started;
  });
  // `flush` reports it.
  tracing.catch(() => {});

  const flush: Subscriber['flush'] = async (ms) => {
    try {
      await (await tracing).stop(ms);
    } catch (error) {
      emit({
        type: 'warning',
        message: `Traces were not exported: ${messageOf(error)}. Check the OTEL_ variables and the collector.`,
      });
    }
    return {};
  };
  return [{ listener: (event) => record(event), flush }];
}
