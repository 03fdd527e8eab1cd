import { setTimeout as sleep } from 'node:timers/promises';
import type { Hook, HookPoint } from '../config/task.ts';
import type { HookMessage } from './attempt.ts';
import type { HookDelivery, HookOptions, HookSender } from './sender.ts';

export interface Dispatcher {
  /** Queues the payload behind those that the hook has yet to get, and resolves when it has been sent or given up. */
  send(point: HookPoint, hook: Hook, message: HookMessage): Promise<HookDelivery>;
  /** Resolves when the commands that a run waits for have ended. */
  idle(): Promise<void>;
  /** Resolves when every delivery has been reported. Those still pending after `ms` are reported as failed. */
  drain(ms: number): Promise<void>;
}

interface DispatcherOptions extends HookOptions {
  /** Cancels the run. */
  signal?: AbortSignal;
  report(point: HookPoint, hook: Hook, delivery: HookDelivery): void;
}

interface HookQueue {
  sender: Promise<HookSender>;
  tail: Promise<unknown>;
  length: number;
}

const MAX_QUEUED = 1000;
/** What is left of a drain once the run is cancelled: a CI system kills the job soon after. */
const GRACE_MS = 2500;

const blocksRun = (point: HookPoint, hook: Hook): boolean =>
  hook.blocking || (hook.type === 'command' && point !== 'on_event');

/** Each webhook has a queue of its own, so it gets its payloads in order and a slow one holds up no other. */
export function createDispatcher(options: DispatcherOptions): Dispatcher {
  const queues = new Map<Hook, HookQueue>();
  const pending = new Set<Promise<unknown>>();
  const closing = new AbortController();
  const cancelling = new AbortController();
  let foreground: Promise<unknown> = Promise.resolve();

  const cancel = (): void => cancelling.abort('the run was cancelled');
  if (options.signal?.aborted) cancel();
  options.signal?.addEventListener('abort', cancel, { once: true });

  function queueOf(hook: Hook): HookQueue {
    const queue = queues.get(hook) ?? {
      sender: import('./sender.ts').then(({ createSender }) => createSender(hook, options)),
      tail: Promise.resolve(),
      length: 0,
    };
    queues.set(hook, queue);
    return queue;
  }

  function send(point: HookPoint, hook: Hook, message: HookMessage): Promise<HookDelivery> {
    const queue = queueOf(hook);
    const waited = blocksRun(point, hook);

    async function deliver(turn: unknown, signal: AbortSignal): Promise<HookDelivery> {
      await turn;
      const delivery = await (await queue.sender).deliver(message, signal);
      queue.length--;
      options.report(point, hook, delivery);
      return delivery;
    }

    let delivery: Promise<HookDelivery>;
    if (++queue.length > MAX_QUEUED) delivery = deliver(undefined, AbortSignal.abort('the queue was full'));
    else if (!waited) delivery = queue.tail = deliver(queue.tail, closing.signal);
    else delivery = foreground = deliver(foreground, point === 'on_session_end' ? closing.signal : cancelling.signal);
    pending.add(delivery);
    return delivery.finally(() => pending.delete(delivery));
  }

  async function drain(ms: number): Promise<void> {
    if (pending.size > 0) {
      const wait = (time: number): Promise<void> => sleep(time, undefined, { signal: closing.signal }).catch(() => {});
      const cancelled = new Promise((resolve) => {
        if (cancelling.signal.aborted) resolve(undefined);
        cancelling.signal.addEventListener('abort', resolve);
      });
      await Promise.race([
        Promise.all(pending),
        // A command that the run waits for has its own timeout, which only a cancellation cuts short.
        Promise.all([wait(ms), foreground]),
        cancelled.then(() => wait(Math.min(ms, GRACE_MS))),
      ]);
      closing.abort('the run ended first');
      await Promise.all(pending);
    }
    options.signal?.removeEventListener('abort', cancel);
  }

  return { send, idle: async () => void (await foreground), drain };
}
