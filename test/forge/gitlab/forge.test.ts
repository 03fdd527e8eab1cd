import fc from 'fast-check';
import { expect, test } from 'vitest';
import { accessOf } from '../../../src/forge/gitlab/access.ts';
import { withoutQuickActions } from '../../../src/forge/gitlab/quick-actions.ts';
import { platformOf } from '../../../src/forge/open.ts';
import { fence } from '../../../src/plan/markdown.ts';
import { startGitLab, TOKEN } from '../../support/gitlab.ts';
import { addRemote, commit, git, repository } from '../../support/scratch.ts';
import { holdToContract } from '../contract.ts';

async function open(remote?) {
  const lab = await startGitLab(remote);
  const waits = [];
  const forge = await platformOf(lab.env).open('', { onWait: (message) => waits.push(message) });
  return { lab, forge, waits, issue: lab.open('issue', 'stranger') };
}

function withBranches() {
  const root = repository({ 'a.txt': 'old\n' });
  const remote = addRemote(root);
  commit(root, { 'a.txt': 'new\n' });
  git(root, 'push', '-q', 'origin', 'HEAD:refs/heads/feature', 'HEAD:refs/heads/spare');
  return remote;
}

test('it keeps the contract', async () => {
  const { lab, forge, issue } = await open(withBranches());
  const pull = lab.open('pull', 'writer', { source_branch: 'feature', target_branch: 'main' });
  const noteOf = ({ id }) => lab.notes().find((note) => note.id === id);
  await holdToContract({
    ...{ forge, issue, pull },
    say: (thread, body) => lab.say(thread, 'writer', body),
    edit: (_, comment, body) => lab.edit(noteOf(comment), body),
    annotate: (body) => lab.say(pull, 'writer', body, { position: { new_path: 'a.txt', new_line: 1 } }),
    resolve: (comment) => Object.assign(noteOf(comment), { resolved: true }),
    failCi: (sha, log) => lab.pipeline(sha, { lint: '', test: log, optional: 'Allowed to fail' }),
  });
});

test('no write carries a quick action, and each is stored as `sanitize` says', async () => {
  const { lab, forge, issue } = await open(withBranches());
  const body = '/close\r\n\r/merge\n```\n/APPROVE\n```\n/shrug oh\n';
  const { id } = await forge.propose('spare', 'main', { title: 'New', body });
  await forge.propose('spare', 'main', { title: 'Changed', body });
  const pull = { kind: 'pull', id };
  lab.say(pull, 'writer', 'Here', { position: { new_path: 'a.txt', new_line: 1 } });
  await forge.replyTo(pull, (await forge.comments(pull))[0], body);
  await forge.supersede(issue, await forge.post(issue, body), body);
  const own = await forge.openIssue({ title: 'Ours', body });
  const stored = [lab.last(issue).body, lab.last(pull).body, lab.thread(pull).description, lab.thread(own).description];
  expect(stored).toEqual(Array(4).fill(forge.sanitize(body)));
  expect(lab.quickActions).toEqual([]);
});

test('a merge request stays a draft, or ready, as people left it', async () => {
  const { lab, forge } = await open(withBranches());
  async function titleAfter(title, draft) {
    const { id } = await forge.propose('spare', 'main', { title, body: 'Text', draft });
    return lab.thread({ kind: 'pull', id }).title;
  }
  expect(await titleAfter('One', true)).toBe('Draft: One');
  lab.threads.pull[0].title = 'One';
  expect(await titleAfter('Two', true)).toBe('Two');
  lab.threads.pull[0].title = '[Draft] Two';
  expect(await titleAfter('Three', false)).toBe('[Draft] Three');
});

test("only the first line of a merge request's description closes an issue", async () => {
  const { lab, forge } = await open(withBranches());
  const report = [
    '`fixes #2`',
    '```',
    'Implements: issues acme/shop#3',
    'closed https://x.test/-/issues/4',
    'Fix AB-5',
  ];
  await forge.propose('spare', 'main', { title: 'New', body: ['Closes #1.', ...report, 'Fix a.txt'].join('\n') });
  expect(lab.threads.pull[0].description.match(/(clos|fix|implement)\w*:? \S+/gi)).toEqual(['Closes #1.', 'Fix a.txt']);
});

const texts = fc
  .array(fc.constantFrom('/', '/close', '/merge now', '/runner ', '\n', '\r', ' ', '```', '>>>', 'a'))
  .map((parts) => parts.join(''));

test('GitLab would store any sanitized text unchanged', async () => {
  const { lab } = await open();
  const property = fc.property(texts.map(withoutQuickActions), (text) => {
    expect([lab.stored(text), withoutQuickActions(text)]).toEqual([text, text]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a diff and the command that approves it stay as they are', () => {
  const text = `${fence('--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n /close\n-/approve\n+/merge', 'diff')}\n/runner approve 1`;
  expect(withoutQuickActions(text)).toBe(text);
});

test('comments are in the order of their ids, without system and internal notes, across pages', async () => {
  const { lab, forge, issue } = await open();
  const first = lab.say(issue, 'writer', 'First');
  lab.say(issue, 'writer', '/runner approve 1', { system: true });
  lab.say(issue, 'writer', 'Secret', { internal: true });
  lab.say(issue, 'writer', 'Secret', { confidential: true });
  for (let count = 0; count < 100; count++) lab.say(issue, 'writer', 'More');
  lab.say(issue, 'approver', 'Last', { discussion: first.discussion, created_at: '2001-01-01T00:00:00.000Z' });
  const bodies = (await forge.comments(issue)).map(({ body }) => body);
  expect(bodies).toEqual(['First', ...Array(100).fill('More'), 'Last']);
});

test("a bot, a deleted account and an imported note are no person's", async () => {
  const { lab, forge, issue } = await open();
  lab.say(issue, 'writer', 'Person');
  lab.say(issue, 'release-bot', 'Service account');
  lab.say(issue, 'writer', 'Deleted', { author: { id: 999, username: 'gone' } });
  lab.say(issue, 'writer', 'Imported', { imported: true });
  expect((await forge.comments(issue)).map(({ author }) => author.bot)).toEqual([false, true, true, true]);
});

test('a note whose date has moved counts as edited unless GraphQL denies it', async () => {
  const { lab, forge, issue } = await open();
  lab.react(lab.say(issue, 'writer', 'Text'), 'colleague', 'thumbsup');
  const [comment] = await forge.comments(issue);
  lab.faults.push({ on: /graphql/, status: 404 }, { on: /graphql/, status: 200, body: { errors: [{}] } });
  expect([await forge.edited(comment), await forge.edited(comment), await forge.edited(comment)]).toEqual([
    true,
    true,
    false,
  ]);
});

test('access levels are roles, and a team is a group', async () => {
  const { lab, forge } = await open();
  Object.assign(lab.levels, { planner: 15, minimal: 5, blocked: 40 });
  for (const login of ['planner', 'minimal']) lab.user(login);
  lab.user('blocked').state = 'blocked';
  const logins = ['approver', 'colleague', 'writer', 'reporter', 'planner', 'minimal', 'blocked', 'stranger', 'nobody'];
  const roles = await Promise.all(logins.map(forge.role));
  expect(roles).toEqual(['admin', 'maintain', 'write', 'triage', 'read', ...Array(4).fill(undefined)]);
  lab.groups['acme/web/leads'] = { approver: 30 };
  expect(await forge.inTeam('@acme/web/leads', 'approver')).toBe(true);
  expect(await forge.inTeam('@acme/web/leads', 'writer')).toBe(false);
});

test("failed jobs are those of the newest pipeline that is not the runner's", async () => {
  const { lab, forge } = await open();
  lab.pipeline('abc', { old: 'Fixed since' });
  lab.pipeline('abc', { test: 'section_start:1:step_script\rIt broke' });
  lab.pipeline('abc', { runner: 'Refused' }, { source: 'trigger' });
  expect(await forge.failedJobs({ commit: 'abc' }, 3)).toMatchObject([{ name: 'test', log: 'It broke' }]);
});

test('it waits out a rate limit, and does not repeat a write that met an outage', async () => {
  const { lab, forge, issue, waits } = await open();
  lab.faults.push({ on: /^POST/, status: 429, headers: { 'retry-after': '0' } }, { on: /^POST/, status: 502 });
  await expect(forge.post(issue, 'Text')).rejects.toThrow(/POST .*notes failed: 502/);
  expect([waits.length, lab.requests.length]).toEqual([1, 2]);
});

test('a wrong token, a wrong address and a missing right each name their remedy', async () => {
  const { lab, forge, issue } = await open();
  const withOther = await platformOf({ ...lab.env, GITLAB_TOKEN: 'job-token' }).open('', {});
  await expect(withOther.issue(issue)).rejects.toThrow(/401.*`api`.*CI_JOB_TOKEN cannot/);
  lab.faults.push({ on: /issues/, status: 200, body: '<html>Sign in</html>' });
  await expect(forge.issue(issue)).rejects.toThrow(/not an answer of GitLab's API/);

  expect(await forge.checkToken()).toContain('a bot with write access');
  lab.scopes = ['read_api'];
  await expect(forge.checkToken()).rejects.toThrow(/only read_api.*`api`/);
  Object.assign(lab, { scopes: ['api'], self: 'reporter' });
  await expect((await platformOf(lab.env).open('', {})).checkToken()).rejects.toThrow(/`reporter`, is not a Developer/);
});

const OWN = { CI_API_V4_URL: 'https://corp.example/git/api/v4' };

test.each([
  [{}, 'gitlab.com/a/b/c', { host: 'https://gitlab.com', project: 'a/b/c' }],
  [{}, 'gitlab.corp.example/a/b', undefined],
  [OWN, 'corp.example/git/a/b/c', { host: 'https://corp.example/git', project: 'a/b/c' }],
  [OWN, 'ssh.corp.example/a/b', { host: 'https://corp.example/git', project: 'a/b' }],
  [{ ...OWN, CI_PROJECT_ID: '7' }, 'github.com/a/b', undefined],
])('with %j, the remote %s is %j', (env, remote, access) => {
  expect(accessOf({ ...env, GITLAB_TOKEN: TOKEN }, remote)).toEqual(access && { ...access, token: TOKEN });
});

test('with tokens for both forges, the remote decides', async () => {
  const platform = platformOf({ GITLAB_TOKEN: TOKEN, GITHUB_TOKEN: 'other' });
  const keyAt = async (remote) => (await platform.open(remote, {})).key({ kind: 'pull', id: 1 });
  expect([await keyAt('gitlab.com/a/b'), await keyAt('github.com/a/b')]).toEqual(['mr-1', '1']);
});
