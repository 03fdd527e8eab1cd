// A Shell in a process of its own, so that a test can run it as another user, or kill it.
import { createRedactor } from '../../src/events/redact.ts';
import { createFork } from '../../src/sandbox/fork.ts';
import { openShell } from '../../src/sandbox/open.ts';

const { secrets, ...options } = JSON.parse(process.argv[2]);
const emit = (event) => process.send({ event });
const fork = options.fork && (() => createFork(options.workspace, options));
const shell = openShell({ ...options, fork, redactor: createRedactor(secrets), emit });

process.on('message', async ({ id, method, args }) => {
  const reply = await shell[method](...args).then(
    (value) => ({ value }),
    (error) => ({ error: error.stack }),
  );
  process.send({ id, ...reply }, () => method === 'close' && process.exit());
});
