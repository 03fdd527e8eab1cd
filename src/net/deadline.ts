/** Like `AbortSignal.timeout`, which can be collected before it fires when only `AbortSignal.any` holds it. */
export function deadline(seconds: number): AbortSignal {
  const controller = new AbortController();
  setTimeout(() => controller.abort(new Error(`no answer within ${seconds} s`)), seconds * 1000).unref();
  return controller.signal;
}
