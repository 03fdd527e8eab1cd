import { exitCode, outcomeOf } from '../core/result.ts';
import { collectGarbageSooner } from '../os/heap.ts';
import { flush, printEnd } from './output.ts';
import { parse } from './parse.ts';

/** A stage ends within four seconds of a signal. This is for a reader that has stopped reading. */
const LAST_RESORT_MS = 4800;

function cancelOnSignals(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      controller.abort(name === 'SIGINT' ? name : 'SIGTERM');
      setTimeout(() => process.exit(name === 'SIGINT' ? 130 : 143), LAST_RESORT_MS).unref();
    });
  }
  return controller.signal;
}

async function main(argv: string[]): Promise<number> {
  try {
    const parsed = await parse(argv);
    return parsed ? await parsed.command.run(parsed.args, cancelOnSignals()) : 0;
  } catch (error) {
    const outcome = outcomeOf(error);
    printEnd(
      { version: 1, ...outcome },
      argv.slice(0, argv.includes('--') ? argv.indexOf('--') : undefined).includes('--json'),
    );
    return exitCode(outcome);
  }
}

collectGarbageSooner();
void main(process.argv.slice(2)).then(async (code) => {
  await flush();
  // Every run ends, whatever a library has left open.
  process.exit(code);
});
