import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { serveGit } from './github-git.ts';
import { routesOf } from './gitlab-routes.ts';

export const TOKEN = 'glpat-madeUpToken0123456789';

/** The instance is not at the root of its host, and the project is in a subgroup. */
const ROOT = '/gitlab';
const PATH = 'acme/web/shop';

/** Stricter than GitLab, which spares code blocks, and in some versions gets them wrong. */
const QUICK_ACTION = /^\/(close|merge|approve|label|assign|shrug)(?: .*)?[ \t]*(?:\n|$)/gim;

function paged(items, url, response) {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 20), 100);
  const page = Number(url.searchParams.get('page') ?? 1);
  url.searchParams.set('page', `${page + 1}`);
  if (page * size < items.length) response.setHeader('link', `<${url}>; rel="next"`);
  return items.slice((page - 1) * size, page * size);
}

/** The status, body and headers for one request. */
async function answer(lab, request, response) {
  const url = new URL(request.url, lab.url);
  const credential = request.headersDistinct.authorization?.join().replace(/^Basic (.*)/, (_, sent) => atob(sent));
  if (![`Bearer ${TOKEN}`, `oauth2:${TOKEN}`].includes(credential)) return [401, { message: '401 Unauthorized' }];
  if (url.pathname.startsWith(`${ROOT}/${PATH}.git/`)) return serveGit(lab.remote, request, response, url);

  const body = JSON.parse((await text(request)) || '{}');
  const line = `${request.method} ${url.pathname.replace(new RegExp(`^${ROOT}/api(/v4)?`), '')}`;
  lab.requests.push(line);
  const fault = lab.faults.findIndex(({ on }) => on.test(line));
  if (fault >= 0) return lab.faults.splice(fault, 1).flatMap((one) => [one.status, one.body ?? {}, one.headers]);
  if (line === 'POST /graphql') {
    const note = lab.notes().find(({ id }) => body.variables.id === `gid://gitlab/Note/${id}`);
    return [200, { data: { note: { lastEditedBy: note.editor ?? null } } }];
  }

  for (const [route, handle] of Object.entries(routesOf(lab))) {
    const values = new RegExp(`^${route.replace(/{\w+}/g, '([^/]+)')}$`).exec(line)?.slice(1).map(decodeURIComponent);
    if (!values) continue;
    if (route.includes(' /projects/') && !['42', PATH].includes(values[0])) return [404, { message: '404 Not Found' }];
    const [status, value] = handle(values, body, url.searchParams);
    return [status, Array.isArray(value) ? paged(value, url, response) : value];
  }
  throw new Error(`unexpected request: ${line}`);
}

/**
 * One project on a self-managed GitLab: its API, and its git remote, which is the bare repository at `remote`.
 * A test plays the people through `open`, `say`, `edit` and `react`. Any quick action that is carried out fails it.
 */
export async function startGitLab(remote?) {
  let clock = Date.now() - 3_600_000;
  let lastNote = 100;
  function tick() {
    clock += 1000;
    return new Date(clock).toISOString();
  }
  const problems = [];
  const server = http.createServer(async (request, response) => {
    const [status, body, headers] =
      (await answer(lab, request, response).catch((error) => [400, { message: `${problems.push(error)}` }])) ?? [];
    const [type, sent] = typeof body === 'string' ? ['text/plain', body] : ['application/json', JSON.stringify(body)];
    if (status) response.writeHead(status, { 'content-type': type, ...headers }).end(sent);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect([...problems, ...lab.quickActions]).toEqual([]);
  });

  const url = `http://127.0.0.1:${server.address().port}${ROOT}`;
  const lab = {
    ...{ url, remote, path: PATH, projectUrl: `${url}/${PATH}` },
    env: { CI_API_V4_URL: `${url}/api/v4`, CI_PROJECT_ID: '42', GITLAB_TOKEN: TOKEN },
    /** The token's user. A name that ends in `bot` is a bot's. */
    self: 'project_42_bot',
    scopes: ['api', 'write_repository'],
    levels: { approver: 50, colleague: 40, writer: 30, reporter: 20, project_42_bot: 30 },
    /** `{ 'acme/core': { approver: 30 } }` */
    groups: {},
    /** `{ on: /POST/, status, body?, headers? }`, each for one request. */
    faults: [],
    ...{ requests: [], quickActions: [], users: [], pipelines: [], threads: { issue: [], pull: [] } },

    user(username) {
      const made = { id: lab.users.length + 1, username, state: 'active', bot: username.endsWith('bot') };
      return lab.users.find((user) => user.username === username) ?? lab.users[lab.users.push(made) - 1];
    },
    thread: ({ kind, id }) => lab.threads[kind][id - 1],
    notes: () => [...lab.threads.issue, ...lab.threads.pull].flatMap((thread) => thread.notes),
    last: (thread) => lab.thread(thread).notes.at(-1),
    /** The text as GitLab keeps it, having carried out its quick actions. */
    stored: (sent) =>
      sent
        .replaceAll('\r', '')
        .replace(QUICK_ACTION, (action) => lab.quickActions.push(action) && '')
        .trimEnd(),

    /** Issues and merge requests are numbered apart. */
    open(kind, login, { description = '', ...fields } = {}) {
      const iid = lab.threads[kind].length + 1;
      const made = { kind, iid, title: 'Title', state: 'opened', author: lab.user(login), notes: [] };
      lab.threads[kind].push({ ...made, description: lab.stored(description), ...fields });
      return { kind, id: iid };
    },
    say(thread, login, body, { created_at = tick(), ...fields } = {}) {
      const id = ++lastNote;
      const note = {
        ...{ id, body: lab.stored(body), author: lab.user(login), created_at, updated_at: created_at },
        ...{ noteable_type: thread.kind === 'pull' ? 'MergeRequest' : 'Issue', noteable_iid: thread.id },
        ...{ system: false, discussion: `d${id}`, awards: [], ...fields },
      };
      lab.thread(thread).notes.push(note);
      return note;
    },
    edit: (note, body) => Object.assign(note, { body: lab.stored(body), updated_at: tick(), editor: { id: 'user' } }),
    /** A reaction moves the note's date, and cannot be given twice. */
    react(note, login, name) {
      const { id, username } = lab.user(login);
      if (note.awards.some((award) => award.name === name && award.user.id === id)) return undefined;
      note.updated_at = tick();
      return note.awards[note.awards.push({ name, user: { id, username } }) - 1];
    },
    /** A pipeline on the commit, with a job for each `name: log`. One whose log is not empty has failed. */
    pipeline(sha, logs, fields = {}) {
      const id = lab.pipelines.length + 1;
      const jobs = Object.entries(logs).map(([name, log], index) => ({
        ...{ id: id * 10 + index, name, log },
        ...{ status: log ? 'failed' : 'success', allow_failure: name === 'optional' },
      }));
      const status = jobs.some(({ log }) => log) ? 'failed' : 'success';
      return lab.pipelines.push({ id, sha, ref: 'feature', source: 'push', status, jobs, ...fields });
    },
  };
  for (const login of Object.keys(lab.levels)) lab.user(login);
  return lab;
}

/** What a comment webhook sends, as far as the runner reads it. */
export const webhookFor = ({ id, body, noteable_type, noteable_iid: iid }, action = 'create') => ({
  object_kind: 'note',
  object_attributes: { id, note: body, action },
  [noteable_type === 'Issue' ? 'issue' : 'merge_request']: { iid },
});
