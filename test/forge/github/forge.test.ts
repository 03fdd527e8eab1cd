import { expect, test } from 'vitest';
import { accessOf } from '../../../src/forge/github/access.ts';
import { githubForge } from '../../../src/forge/github/forge.ts';
import { whyNot } from '../../../src/forge/permission.ts';
import { rateLimitWait } from '../../../src/forge/retry.ts';
import { READ_TOKEN, startGitHub } from '../../support/github.ts';

const ISSUE = { kind: 'issue', id: 1 };

async function setUp(env = {}) {
  const hub = await startGitHub();
  const waits = [];
  const all = { ...hub.env, ...env };
  hub.open('approver');
  return {
    hub,
    waits,
    forge: githubForge({ ...accessOf(all, ''), env: all, onWait: (message) => waits.push(message) }),
  };
}

test('every page of a long thread is read', async () => {
  const { hub, forge } = await setUp();
  for (let index = 0; index < 250; index++) hub.say(1, 'writer', `${index}`);
  expect((await forge.comments(ISSUE)).map(({ body }) => Number(body))).toEqual([...Array(250).keys()]);
});

test('both rate limits are waited out, for writes too', async () => {
  const { hub, forge, waits } = await setUp();
  hub.faults.push(
    { on: /POST/, status: 429, headers: { 'retry-after': '0' } },
    { on: /POST/, status: 403, headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' } },
  );
  await forge.post(ISSUE, 'Hello');
  expect(hub.issues[0].comments).toHaveLength(1);
  expect(waits).toHaveLength(2);
});

test('a secondary limit that names no time is a minute, then two', () => {
  const failure = { status: 403, message: 'You have exceeded a secondary rate limit', headers: {} };
  expect([1, 2].map((attempt) => rateLimitWait(failure, attempt, 0))).toEqual([60_000, 120_000]);
  expect(rateLimitWait({ ...failure, message: 'Forbidden' }, 1, 0)).toBeUndefined();
});

test('a limit that lasts too long ends the run, and says when to return', async () => {
  const { hub, forge } = await setUp();
  hub.faults.push({ on: /GET/, status: 403, headers: { 'retry-after': '3000' } });
  await expect(forge.issue(ISSUE)).rejects.toThrow('Try again in 3000 s');
});

test('an outage repeats a read and never a write', async () => {
  const { hub, forge } = await setUp();
  hub.faults.push({ on: /GET/, status: 502 }, { on: /POST/, status: 502 });
  expect((await forge.issue(ISSUE)).author.login).toBe('approver');
  await expect(forge.post(ISSUE, 'Hello')).rejects.toThrow('502');
});

test('a missing permission is named', async () => {
  const { forge } = await setUp({ GITHUB_TOKEN: READ_TOKEN });
  await expect(forge.post(ISSUE, 'Hello')).rejects.toThrow('`issues: write`');
});

test("requests go through the owner's proxy", async () => {
  const { hub } = await setUp();
  // The name does not exist, so only the proxy, which is the server itself, can answer.
  const env = { ...hub.env, GITHUB_API_URL: 'http://ghes.test/api/v3', HTTP_PROXY: hub.url };
  expect((await githubForge({ ...accessOf(env, ''), env }).issue(ISSUE)).title).toBe('Title');
});

test('a token goes to github.com only for a remote that is there', () => {
  const env = { GH_TOKEN: 'token' };
  expect(accessOf(env, 'github.com/acme/shop')).toMatchObject({
    apiUrl: 'https://api.github.com',
    owner: 'acme',
    repo: 'shop',
  });
  expect(accessOf(env, 'git.example.test/acme/shop')).toBeUndefined();
  expect(accessOf({}, 'github.com/acme/shop')).toBeUndefined();
});

const layer = (rules) => ({ approvals: { permission: 'write', users: [], teams: [], ...rules } });

test.each([
  ['write', {}, undefined],
  ['custom', {}, undefined],
  ['triage', {}, 'has triage access'],
  ['triage', { permission: 'triage' }, undefined],
  ['write', { permission: 'maintain' }, 'takes maintain access'],
  ['maintain', { permission: 'maintain' }, undefined],
  ['write', { users: ['@Member'] }, undefined],
  ['read', { users: ['member'] }, 'has read access'],
  ['admin', { users: ['approver'] }, 'not among the approvers'],
  ['write', { users: ['approver'], teams: ['acme/core'] }, undefined],
  ['write', { teams: ['acme/invited'] }, 'cannot see teams'],
])('%s access under a second layer of %j', async (role, rules, refusal) => {
  const { hub, forge } = await setUp();
  hub.roles.member = role;
  hub.teams = { 'acme/core': { member: 'active' }, 'acme/invited': { member: 'pending' } };
  const why = await whyNot(
    forge,
    [layer({ permission: 'read' }), layer(rules)],
    { login: 'member', bot: false },
    'approve',
  );
  expect(why?.why).toEqual(refusal && expect.stringContaining(refusal));
});

test('a bot, or a failed look-up, grants nothing', async () => {
  const { hub, forge } = await setUp();
  expect((await whyNot(forge, [layer()], { login: 'approver', bot: true }, 'approve')).why).toContain('is a bot');
  hub.faults.push({ on: /permission/, status: 403 });
  expect((await whyNot(forge, [layer()], { login: 'approver', bot: false }, 'approve')).why).toContain(
    'could not be looked up',
  );
});
