import { spawn } from 'node:child_process';
import { buffer } from 'node:stream/consumers';

/** Answers one request of git's smart HTTP protocol from the bare repository at `remote`. */
export async function serveGit(remote, request, response, url) {
  const backend = spawn('git', ['http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: remote,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'] ?? '',
      REMOTE_USER: 'token',
      REQUEST_METHOD: request.method,
      PATH_INFO: url.pathname.replace(/^.*?\.git/, ''),
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: request.headers['content-type'] ?? '',
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'] ?? '',
    },
  });
  request.pipe(backend.stdin.on('error', () => {}));
  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  const headers = output.subarray(0, end).toString().split('\r\n');
  response.writeHead(200, Object.fromEntries(headers.map((line) => line.split(': '))));
  response.end(output.subarray(end + 4));
}
