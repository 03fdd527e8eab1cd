import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { Env } from '../os/env.ts';
import { atMost, type StartedProcess, startProcess, supervise } from '../os/process.ts';

const STDERR_KEPT = 4000;
/** How long a server has to exit by itself once its stdin is closed, and its pipes to empty once it has. */
const EXIT_MS = 200;

export interface StdioServer {
  command: string;
  args: string[];
  env: Env;
  cwd: string;
}

/**
 * A server on stdio, in a process group of its own. The SDK's transport ends only the direct child, which for
 * `npx some-server` is not the server.
 */
export function stdioTransport({ command, args, env, cwd }: StdioServer): Transport & { stderr(): string } {
  const stopping = new AbortController();
  const buffer = new ReadBuffer();
  let stderr = '';
  let server: StartedProcess | undefined;
  let ended: Promise<void> = Promise.resolve();

  async function lifetime(started: StartedProcess): Promise<void> {
    const { child, closed } = started;
    child.stdout.on('data', receive);
    child.stderr.setEncoding('utf8').on('data', (text) => (stderr = (stderr + text).slice(-STDERR_KEPT)));
    // A write to a server that has gone fails its request, through `onclose`.
    child.stdin.on('error', () => {});
    await supervise(started, { signal: stopping.signal });
    await atMost(EXIT_MS, closed);
    for (const pipe of child.stdio) pipe?.destroy();
    transport.onclose?.();
  }

  function receive(chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch {
      // The message is too large, and its request will time out.
    }
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch {
        // Servers often log to stdout by mistake. Such a line is skipped.
      }
    }
  }

  const transport: ReturnType<typeof stdioTransport> = {
    async start() {
      server = await startProcess(command, args, { cwd, env });
      ended = lifetime(server);
    },
    send: async (message) => void server?.child.stdin.write(serializeMessage(message)),
    async close() {
      server?.child.stdin.end();
      await atMost(EXIT_MS, ended);
      stopping.abort();
      await ended;
    },
    // The first word of a full buffer may be half of a secret.
    stderr: () => (stderr.length < STDERR_KEPT ? stderr : stderr.replace(/^\S*/, '')).trim(),
  };
  return transport;
}
