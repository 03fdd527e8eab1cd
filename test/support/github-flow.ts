import { runFlow } from '../../src/comment-flow/run.ts';
import { platformOf } from '../../src/forge/open.ts';
import { BARE_ENV, call, finish, submit } from './cli.ts';
import { createHub, userOf } from './hub.ts';
import { memoryForge } from './memory-forge.ts';
import { startModelServer } from './model-server.ts';
import { addRemote, clone, commit, git, repository, scratch } from './scratch.ts';

export const TASK = '.github/runner/fix.yaml';

/** The model's turns for a plan, and for an act, that fix `a.txt`. */
export const planning = (draft = {}) => [submit({ summary: 'Fix a.txt', paths: ['a.txt'], ...draft })];
export const acting = (content = 'new\n', path = 'a.txt') => [
  call('read_file', { path }),
  call('write_file', { path, content }),
  finish('Mended it.'),
];

/** The same work as a rehearsal. */
export const rehearsing = (content = 'new\n', path = 'a.txt') => [
  ...acting(content, path).slice(0, 2),
  submit({ summary: `Fix ${path}` }),
];

/** A repository with the task `fix`, its bare remote, and a model that plays whatever is pushed onto `turns`. */
export async function startProject({ task = {}, policy = {}, files = {} } = {}) {
  const turns = [];
  const model = await startModelServer(() => turns.shift());
  const definition = {
    prompt: 'Fix it',
    model: { provider: 'openai-compatible', name: 'scripted', base_url: `${model.url}/v1` },
    policy: 'policy.yaml',
    verify: ['grep -q new a.txt'],
    publish: 'pull_request',
    ...task,
  };
  const settings = { [TASK]: definition, '.github/runner/policy.yaml': { sandbox: 'off', ...policy } };
  const origin = repository({ ...settings, 'a.txt': 'old\n', 'b.txt': 'old\n', ...files });
  return { turns, model, definition, origin, remote: addRemote(origin) };
}

/**
 * That project on the in-memory forge, with issue 1 open. Each `job` is a fresh shallow clone, as in a workflow.
 * `server` uses the fake GitHub instead. With `http`, which is slower still, git too goes through it and needs the token.
 */
export async function startFlow({ http = false, server = http, ...given } = {}) {
  const project = await startProject(given);
  const { remote, turns } = project;
  const hub = server ? await (await import('./github.ts')).startGitHub(remote) : createHub('http://forge.test', remote);
  const inMemory = !server && { open: async () => memoryForge(hub) };
  hub.open('stranger', { title: 'a.txt is old', body: 'Please fix it.' });
  let runs = 0;

  function checkout() {
    const root = clone(remote, '--depth=1');
    if (http) git(root, 'remote', 'set-url', 'origin', `${hub.url}/acme/shop.git`);
    return root;
  }

  function job(event, { env, ...options } = {}) {
    const ci = { GITHUB_SERVER_URL: hub.url, GITHUB_REPOSITORY: 'acme/shop', GITHUB_RUN_ID: `${++runs}` };
    const variables = { ...BARE_ENV, ...ci, ...hub.env, RUNNER_TEMP: scratch(), ...env };
    const cwd = options.cwd ?? checkout();
    return runFlow({
      task: TASK,
      mode: 'auto',
      event,
      cwd,
      env: variables,
      platform: { ...platformOf(variables), ...inMemory },
      ...options,
    });
  }

  /** Posts a comment, and gives its event. */
  function said(login, body, number = 1) {
    const { title, body: text } = hub.issues[number - 1];
    const comment = { ...hub.say(number, login, body) };
    const payload = { action: 'created', issue: { number, title, body: text }, comment, sender: userOf(login) };
    return { name: 'issue_comment', payload };
  }

  /** The event of a review, or of a comment on the diff, that the hub already has. */
  function reviewed(number, written) {
    const kind = written.path ? 'comment' : 'review';
    const payload = {
      action: written.path ? 'created' : 'submitted',
      pull_request: { number },
      [kind]: { ...written },
    };
    return {
      name: `pull_request_review${written.path ? '_comment' : ''}`,
      payload: { ...payload, sender: written.user },
    };
  }

  const comment = (login, body, number = 1) => job(said(login, body, number));

  /** Has writer ask for a plan, and gives its id. */
  async function plan(number = 1, draft = {}) {
    turns.push(...planning(draft));
    const { status, summary, plan_id } = await comment('writer', '/runner plan', number);
    if (status !== 'planned') throw new Error(`planning ended ${status}: ${summary}`);
    return plan_id;
  }

  /** A person pushes a commit to `ref`, which starts from main if it is new. */
  function push(ref, changes) {
    const root = clone(remote);
    if (git(root, 'ls-remote', 'origin', ref)) git(root, 'pull', '-q', '--ff-only', 'origin', ref);
    const made = commit(root, changes);
    git(root, 'push', '-q', 'origin', `HEAD:${ref.startsWith('refs/') ? ref : `refs/heads/${ref}`}`);
    return made;
  }

  return { ...project, hub, checkout, job, said, reviewed, comment, plan, push };
}
