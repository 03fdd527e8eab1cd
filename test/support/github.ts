import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { serveGit } from './github-git.ts';
import { checkRequest } from './github-spec.ts';
import { git } from './scratch.ts';

export const WRITE_TOKEN = 'ghs_writeToken0123456789abcdefghijklmnopqrst';
export const READ_TOKEN = 'ghs_readToken0123456789abcdefghijklmnopqrstu';
export const BOT = 'github-actions[bot]';

const REPO = '/repos/{owner}/{repo}';
const NOT_FOUND = [404, { message: 'Not Found' }];
const PERMISSIONS = { triage: 'read', maintain: 'write', custom: 'write' };

export const userOf = (login) => ({ login, id: 7, type: login.endsWith('[bot]') ? 'Bot' : 'User' });

function routesOf(hub) {
  const issueOf = (number) => hub.issues[number - 1];
  const issueJson = ({ number, title, body, state, user, head }) => ({
    ...{ number, title, body, state, user },
    pull_request: head && {},
  });
  const end = (ref, at, id) => ({ ref, sha: git(hub.remote, 'rev-parse', at), repo: { id, default_branch: 'main' } });
  const pullJson = ({ number, title, body, state, user, head, base, fork }) => ({
    ...{ number, title, body, state, user, html_url: `${hub.url}/acme/shop/pull/${number}` },
    head: end(head, fork ? `refs/pull/${number}/head` : head, fork ? 2 : 1),
    base: end(base, base, 1),
  });
  const tooLong = ({ body }) => body.length > 65_536 && [422, { message: 'Body is too long', documentation_url: '' }];

  return {
    [`GET ${REPO}/issues/{issue_number}`]: ([n]) => (issueOf(n) ? [200, issueJson(issueOf(n))] : NOT_FOUND),
    [`POST ${REPO}/issues`]: (_, body) => [201, issueJson(issueOf(hub.open(BOT, body)))],
    [`GET ${REPO}/issues/{issue_number}/comments`]: ([n]) => [200, issueOf(n).comments],
    [`POST ${REPO}/issues/{issue_number}/comments`]: ([n], body) => tooLong(body) || [201, hub.say(n, BOT, body.body)],
    [`POST ${REPO}/issues/comments/{comment_id}/reactions`]: ([id], { content }) => {
      hub.reactions.push(Number(id));
      return [201, { content }];
    },
    [`GET ${REPO}/collaborators/{username}/permission`]: ([login]) => {
      const role = hub.roles[login] ?? 'read';
      return [200, { role_name: role, permission: PERMISSIONS[role] ?? role }];
    },
    'GET /orgs/{org}/teams/{team_slug}/memberships/{username}': ([org, slug, login]) => {
      const state = hub.teams[`${org}/${slug}`]?.[login];
      return state ? [200, { state }] : NOT_FOUND;
    },
    [`GET ${REPO}/pulls`]: (_, __, query) => [
      200,
      hub.issues.filter(({ head, state }) => `acme:${head}` === query.get('head') && state === 'open').map(pullJson),
    ],
    [`GET ${REPO}/pulls/{pull_number}`]: ([n]) => [200, pullJson(issueOf(n))],
    [`POST ${REPO}/pulls`]: (_, body) => tooLong(body) || [201, pullJson(issueOf(hub.open(BOT, body)))],
    [`PATCH ${REPO}/pulls/{pull_number}`]: ([n], body) => [200, pullJson(Object.assign(issueOf(n), body))],
    [`GET ${REPO}/actions/runs/{run_id}/approvals`]: () => [
      200,
      hub.reviews.map(([login, state]) => ({ state, user: userOf(login) })),
    ],
  };
}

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
  const sent = request.headersDistinct.authorization ?? [];
  const credential = sent.join().replace(/^Basic (.*)/, (_, encoded) => atob(encoded));
  const token = [WRITE_TOKEN, READ_TOKEN].find((known) => credential.endsWith(known));
  if (!token || sent.length > 1) return [401, { message: 'Bad credentials' }];
  const forbidden = [403, { message: 'Resource not accessible by integration' }];

  if (url.pathname.startsWith('/acme/shop.git')) {
    const pushes = request.url.includes('git-receive-pack');
    return pushes && token !== WRITE_TOKEN ? forbidden : serveGit(hub.remote, request, response, url);
  }
  const body = JSON.parse((await text(request)) || '{}');
  const line = `${request.method} ${url.pathname.replace(/^\/api(\/v3)?/, '')}`;
  hub.requests.push(line);
  const fault = hub.faults.find((one) => one.on.test(line));
  if (fault) {
    hub.faults.splice(hub.faults.indexOf(fault), 1);
    return [fault.status, { message: fault.message ?? 'Fault' }, fault.headers];
  }
  if (url.pathname === '/api/graphql') {
    return [200, { data: { node: { lastEditedAt: hub.edits.get(body.variables.id) ?? null } } }];
  }
  if (request.method !== 'GET' && token !== WRITE_TOKEN) return forbidden;

  for (const [route, handle] of Object.entries(routesOf(hub))) {
    const pattern = route.replace(REPO, '/repos/acme/shop').replace(/{\w+}/g, '([^/]+)');
    const match = new RegExp(`^${pattern}$`).exec(line);
    if (!match) continue;
    const checkReply = checkRequest(route, url.searchParams, body);
    const [status, value] = handle(match.slice(1).map(decodeURIComponent), body, url.searchParams);
    return [status, checkReply(status, Array.isArray(value) ? paged(value, url, response) : value)];
  }
  throw new Error(`unexpected request: ${line}`);
}

/**
 * The repository acme/shop on a GitHub Enterprise Server: its API, held to GitHub's own description, and its git
 * remote, which is the bare repository at `remote`. A test plays the people through `open`, `say` and `edit`.
 */
export async function startGitHub(remote?) {
  let clock = Date.parse('2026-01-01T00:00:00Z');
  function tick() {
    clock += 1000;
    return new Date(clock).toISOString().replace('.000', '');
  }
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
  const hub = {
    url,
    remote,
    env: {
      GITHUB_SERVER_URL: url,
      GITHUB_API_URL: `${url}/api/v3`,
      GITHUB_GRAPHQL_URL: `${url}/api/graphql`,
      GITHUB_REPOSITORY: 'acme/shop',
      GITHUB_TOKEN: WRITE_TOKEN,
    },
    roles: { approver: 'admin', writer: 'write', colleague: 'maintain' },
    /** `{ 'acme/core': { approver: 'active' } }` */
    teams: {},
    /** `[login, state]` for each review of the run's Environments. */
    reviews: [],
    /** `{ on: /POST/, status, message?, headers? }`, each for one request. */
    faults: [],
    requests: [],
    reactions: [],
    issues: [],
    edits: new Map(),

    /** Opens an issue, or with `head` and `base` a pull request, and gives its number. */
    open(login, fields = {}) {
      const number = hub.issues.length + 1;
      return hub.issues.push({
        number,
        title: 'Title',
        body: '',
        state: 'open',
        user: userOf(login),
        comments: [],
        ...fields,
      });
    },
    say(number, login, body) {
      const at = tick();
      const id = (clock / 1000) % 1e6;
      const html_url = `${url}/acme/shop/issues/${number}#issuecomment-${id}`;
      const comment = { id, node_id: `IC_${id}`, html_url, user: userOf(login), body, created_at: at, updated_at: at };
      hub.issues[number - 1].comments.push(comment);
      return comment;
    },
    /** An edit in the comment's first second leaves its timestamps equal. */
    edit(comment, body, { atOnce = false } = {}) {
      Object.assign(comment, { body, updated_at: atOnce ? comment.created_at : tick() });
      hub.edits.set(comment.node_id, comment.updated_at);
    },
    last: (number) => hub.issues[number - 1].comments.at(-1),
  };
  return hub;
}
