import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expandEnv, expandKnown } from '../config/env.ts';
import type { McpServer } from '../config/task.ts';
import { createFetch } from '../net/fetch.ts';
import type { Env } from '../os/env.ts';
import { stdioTransport } from './stdio.ts';

export type McpTransport = ReturnType<typeof stdioTransport> | StreamableHTTPClientTransport | SSEClientTransport;

/** What a stdio server needs to start, and to reach the network as the job does. */
const INHERITED =
  /^(PATH|HOME|(HTTPS?|ALL|NO)_PROXY|(https?|all|no)_proxy|NODE_USE_ENV_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE)$/;

/** Programs that take a script after `-c` or `-e`. */
const INTERPRETER = /(^|\/)((ba|da|z)?sh|node|perl|python[\d.]*)$/;

export function transportFor(server: McpServer, { env, cwd }: { env: Env; cwd: string }): McpTransport {
  const expand = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expandEnv(value, env)]));
  if ('url' in server) {
    const Transport = server.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
    const options = { fetch: createFetch(env), requestInit: { headers: expand(server.headers) } };
    return new Transport(new URL(expandEnv(server.url, env)), options);
  }
  const own = expand(server.env);
  const inherited = Object.fromEntries(Object.entries(env).filter(([name]) => INHERITED.test(name)));
  const args = server.args.map((word, index) => {
    const isScript = INTERPRETER.test(server.command) && /^-[a-z]*[ce]$/.test(server.args[index - 1] ?? '');
    if (!isScript) return expandEnv(word, { ...env, ...own });
    // A script reads the server's variables itself, and may have some of its own.
    return word.replace(/\$\{(\w+)\}/g, (reference, name) => (name in own ? reference : expandKnown(reference, env)));
  });
  return stdioTransport({ command: expandEnv(server.command, env), args, cwd, env: { ...inherited, ...own } });
}
