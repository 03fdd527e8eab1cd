import { setTimeout as sleep } from 'node:timers/promises';
import type { Hook, HookPoint } from '../config/task.ts';
import type { Payload } from './payload.ts';
import type { Delivery, HookOptions, HookSender } from './sender.ts';

export interface Dispatcher {
  /** Queues the payload behind those that the hook has yet to get, and resolves when it has had its turn. */
  send(point: HookPoint, hook: Hook, payload: Payload): Promise<Delivery>;
  /** Resolves when the commands that a run waits for have ended. */
  idle(): Promise<void>;
  /** Resolves when every delivery has been reported, which for what is still on its way after `ms` is as a loss. */
  drain(ms: number): Promise<void>;
}

interface Options extends HookOptions {
  /** Cancels the run. */
  signal?: AbortSignal;
  report(point: HookPoint, hook: Hook, delivery: Delivery): void;
}

interface Lane {
  courier: Promise<HookSender>;
  tail: Promise<unknown>;
  length: number;
}

const MAX_QUEUED = 1000;
/** What is left of a drain once the run is cancelled: a CI system kills the job soon after. */
const GRACE_MS = 2500;

const holdsUpRun = (point: HookPoint, hook: Hook): boolean =>
  hook.blocking || (hook.type === 'command' && point !== 'on_event');

/** Each webhook has a queue of its own, so it gets its payloads in order and a slow one holds up no other. */
export function createDispatcher(options: Options): Dispatcher {
  const lanes = new Map<Hook, Lane>();
  const pending = new Set<Promise<unknown>>();
  const closing = new AbortController();
  const cancelling = new AbortController();
  let foreground: Promise<unknown> = Promise.resolve();

  const cancel = (): void => cancelling.abort('the run was cancelled');
  if (options.signal?.aborted) cancel();
  options.signal?.addEventListener('abort', cancel, { once: true });

  function laneOf(hook: Hook): Lane {
    const lane = lanes.get(hook) ?? {
      courier: import('./sender.ts').then(({ createCourier }) => createCourier(hook, options)),
      tail: Promise.resolve(),
      length: 0,
    };
    lanes.set(hook, lane);
    return lane;
  }

  function send(point: HookPoint, hook: Hook, payload: Payload): Promise<Delivery> {
    const lane = laneOf(hook);
    const waited = holdsUpRun(point, hook);

    async function deliver(turn: unknown, signal: AbortSignal): Promise<Delivery> {
      await turn;
      const delivery = await (await lane.courier).deliver(payload, signal);
      lane.length--;
      options.report(point, hook, delivery);
      return delivery;
    }

    let delivery: Promise<Delivery>;
    if (++lane.length > MAX_QUEUED) delivery = deliver(undefined, AbortSignal.abort('the queue was full'));
    else if (!waited) delivery = lane.tail = deliver(lane.tail, closing.signal);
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
