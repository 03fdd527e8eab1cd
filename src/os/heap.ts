/** V8 drops the compiled code that it has saved once a flag differs, so start-up must be over. */
const AFTER_MS = 2000;

/** Left alone, V8 lets garbage grow to four times the live heap, which doubles the memory of a long run. */
export function collectGarbageSooner(): void {
  const growBy = (percent: number): void =>
    process.getBuiltinModule('node:v8').setFlagsFromString(`--heap-growing-percent=${percent}`);
  setTimeout(() => {
    growBy(30);
    // Back to the default, under which the next start reads the code that is saved at exit.
    process.prependOnceListener('exit', () => growBy(0));
  }, AFTER_MS).unref();
}
