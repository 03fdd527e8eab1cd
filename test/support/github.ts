import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { serveGit } from './github-git.ts';
import { graphql, REPO, routesOf, scopesFor } from './github-routes.ts';
import { checkRequest } from './github-spec.ts';
import { createHub } from './hub.ts';

export { BOT, userOf } from './hub.ts';

export const WRITE_TOKEN = 'ghs_writeToken0123456789abcdefghijklmnopqrst';
export const READ_TOKEN = 'ghs_readToken0123456789abcdefghijklmnopqrstu';

const FORBIDDEN = [403, { message: 'Resource not accessible by integration' }];

const everyScope = (level) => ({ actions: level, contents: level, issues: level, 'pull-requests': level });

function paged(items, url, response) {
  const size = Number(url.searchParams.get('per_page') ?? 30);
  const page = Number(url.searchParams.get('page') ?? 1);
  url.searchParams.set('page', `${page + 1}`);
  if (page * size < items.length) response.setHeader('link', `<${url}>; rel="next"`);
  return items.slice((page - 1) * size, page * size);
}

/** The status, body and headers for one request. */
async function answer(hub, request, response) {
  const url = new URL(request.url, hub.url);
  const job = /^\/logs\/(\d+)(\d\d)$/.exec(url.pathname)?.slice(1).map(Number);
  if (job) {
    const { log } = hub.runs.find(({ id }) => id === job[0]).jobs[job[1]];
    return void response.writeHead(200, { 'content-type': 'text/plain' }).end(log);
  }
  const sent = request.headersDistinct.authorization ?? [];
  const credential = sent.join().replace(/^Basic (.*)/, (_, encoded) => atob(encoded));
  const [, granted] = [...hub.tokens].find(([token]) => credential.endsWith(token)) ?? [];
  if (!granted || sent.length > 1) return [401, { message: 'Bad credentials' }];
  function may(scopes, writes) {
    const allowed = scopes.some((scope) => granted[scope] === 'write' || (granted[scope] && !writes));
    if (!allowed) hub.forbidden.push(`${request.method} ${request.url}`);
    return allowed;
  }

  if (url.pathname.startsWith('/acme/shop.git')) {
    const pushes = request.url.includes('git-receive-pack');
    return may(['contents'], pushes) ? serveGit(hub.remote, request, response, url) : FORBIDDEN;
  }
  const body = JSON.parse((await text(request)) || '{}');
  const line = `${request.method} ${url.pathname.replace(/^\/api(\/v3)?/, '')}`;
  const fault = hub.faultFor(line);
  if (fault) return [fault.status, { message: fault.message ?? 'Fault' }, fault.headers];
  if (url.pathname === '/api/graphql') {
    const allowed = may(['issues', 'pull-requests'], body.query.startsWith('mutation'));
    return [200, allowed ? { data: graphql(hub, body) } : { errors: [FORBIDDEN[1]] }];
  }
  const file = /^GET \/repos\/(.+?\/.+?)\/contents\/(.+)/.exec(decodeURIComponent(line));
  if (file) {
    const content = hub.files[`${file[1]}/${file[2]}@${url.searchParams.get('ref')}`];
    return content
      ? [200, { type: 'file', encoding: 'base64', content: btoa(content) }]
      : [404, { message: 'Not Found' }];
  }

  for (const [route, handle] of Object.entries(routesOf(hub))) {
    const pattern = route.replace(REPO, '/repos/acme/shop').replace(/{\w+}/g, '([^/]+)');
    const match = new RegExp(`^${pattern}$`).exec(line);
    if (!match) continue;
    const scopes = scopesFor(route);
    if (scopes && !may(scopes, request.method !== 'GET')) return FORBIDDEN;
    const checkReply = checkRequest(route, url.searchParams, body);
    const [status, value, headers] = handle(match.slice(1).map(decodeURIComponent), body, url.searchParams);
    return [status, checkReply(status, Array.isArray(value) ? paged(value, url, response) : value), headers];
  }
  throw new Error(`unexpected request: ${line}`);
}

/** A hub on a GitHub Enterprise Server: its API, held to GitHub's own description, and its git remote. */
export async function startGitHub(remote?) {
  const problems = [];
  const server = http.createServer(async (request, response) => {
    const [status, body, headers] =
      (await answer(hub, request, response).catch((error) => [400, { message: `${problems.push(error)}` }])) ?? [];
    if (status)
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(problems).toEqual([]);
  });

  const url = `http://127.0.0.1:${server.address().port}`;
  const tokens = new Map([
    [WRITE_TOKEN, everyScope('write')],
    [READ_TOKEN, everyScope('read')],
  ]);
  const hub = Object.assign(createHub(url, remote), {
    env: {
      GITHUB_SERVER_URL: url,
      GITHUB_API_URL: `${url}/api/v3`,
      GITHUB_GRAPHQL_URL: `${url}/api/graphql`,
      GITHUB_REPOSITORY: 'acme/shop',
      GITHUB_TOKEN: WRITE_TOKEN,
    },
    tokens,
    /** The requests that a token's permissions did not cover. */
    forbidden: [],
    /** The token of a job with these `permissions`. */
    tokenWith(permissions) {
      const token = `ghs_jobToken0123456789abcdefghijklmnopqr${1000 + tokens.size}`;
      tokens.set(token, permissions);
      return token;
    },
  });
  return hub;
}
