import { expect, test } from 'vitest';
import { EMPTY } from '../../src/approval/state.ts';
import { postApprovals, selected } from '../../src/commands/queue/approve.ts';
import { changeOf } from '../../src/commands/queue/groups.ts';
import { listingOf } from '../../src/commands/queue/listing.ts';
import { renderQueue } from '../../src/commands/queue/render.ts';
import { scan } from '../../src/commands/queue/scan.ts';
import { ForgeError } from '../../src/forge/error.ts';
import { planComment } from '../../src/forge/plan-comment.ts';
import { openGit } from '../../src/git/git.ts';
import { gitStore, stateRef } from '../../src/store/git.ts';
import { BARE_ENV, runner } from '../support/cli.ts';
import { startFlow } from '../support/github-flow.ts';
import { somePlan } from '../support/plans.ts';
import { git, scratch } from '../support/scratch.ts';

const ME = { login: 'approver', bot: false };
const RULES = { permission: 'write', users: [], teams: [], count: 1, self: true };
const OPTIONS = { names: ['acme'], onProgress() {} };

/** An organisation whose states are in real git repositories, and whose threads are lists. */
function organisation() {
  const repositories = new Map();
  function repository(name) {
    const cloneUrl = scratch();
    git(cloneUrl, 'init', '-q', '--bare');
    git(cloneUrl, 'remote', 'add', 'origin', cloneUrl);
    const threads = [];
    const say = (id, login, body) => {
      const url = `https://forge.test/acme/${name}/issues/${id}#${threads[id].comments.length}`;
      threads[id].comments.push({ url, body, author: { login, bot: login === 'runner' } });
      return { url };
    };
    const forge = {
      key: ({ id }) => `${id}`,
      issue: async ({ id }) => threads[id],
      comments: async ({ id }) => [...threads[id].comments],
      post: async ({ id }, body) => say(id, ME.login, body),
      role: async (login) => (login === 'stranger' ? 'read' : 'write'),
      edited: async () => false,
      sanitize: (text) => text,
      planFooter: () => '',
    };
    return { name: `acme/${name}`, cloneUrl, gitEnv: BARE_ENV, open: () => forge, forge, threads, say };
  }

  /** Opens a thread with a plan, and stores its state. */
  async function propose(name, fields = {}, state = {}) {
    if (!repositories.has(name)) repositories.set(name, repository(name));
    const { threads, say, forge, cloneUrl } = repositories.get(name);
    const id = threads.length || 1;
    threads[id] = { kind: 'issue', id, open: true, url: `https://forge.test/acme/${name}/issues/${id}`, comments: [] };
    const plan = somePlan({ approve_with: '/runner approve', findings: `${name} ${id}`, ...fields });
    say(id, 'runner', planComment(forge, plan));
    const store = gitStore(openGit(cloneUrl, BARE_ENV), stateRef('task', `${id}`));
    await store.swap('', { ...EMPTY, phase: 'proposed', revisions: [plan], ...state });
    return { id: plan.id, thread: threads[id], forge, say: (login, body) => say(id, login, body) };
  }

  const host = { repositories: async () => [...repositories.values()], postIntervalMs: 0 };
  const approve = async (selection) =>
    postApprovals(host, ME, selected(await scan(host, OPTIONS), selection), { ...OPTIONS, ...selection });
  return { propose, repositories, approve, list: async () => listingOf(await scan(host, OPTIONS)) };
}

const lastSaid = ({ thread }) => thread.comments.at(-1).body;

test('a group is approved by comment, and only while it holds exactly the plans that were listed', async () => {
  const { propose, list, approve } = organisation();
  const [api, web, other] = [await propose('api'), await propose('web'), await propose('web', { commands: ['make'] })];
  const { groups } = await list();
  expect(groups.map(({ plans }) => plans.map(({ plan_id }) => plan_id))).toEqual([[api.id, web.id], [other.id]]);

  const late = await propose('billing');
  await expect(approve({ approve: [groups[0].id] })).rejects.toThrow('that change now waits in 3 plans');
  const { id } = (await list()).groups[0];
  await expect(approve({ approve: [id], except: ['billing'] })).rejects.toThrow('such as acme/api');
  await expect(approve({ approve: [api.id], except: ['acme/api'] })).rejects.toThrow('leaves out every plan');
  expect([api, web, late].map(({ thread }) => thread.comments.length)).toEqual([1, 1, 1]);

  await approve({ approve: [id], except: ['acme/billing'], note: 'Read once' });
  expect([api, web].map(lastSaid)).toEqual([api, web].map(({ id }) => `/runner approve ${id} Read once`));
  expect([late, other].map(({ thread }) => thread.comments.length)).toEqual([1, 1]);
  expect(renderQueue(await list(), '', 'text')).toMatch(/2 plans to approve in 2 groups, 2 decided and not yet run\.$/);
});

const patch = (...lines) =>
  `diff --git a/a b/a\nindex ${lines.length}..2 100644\n--- a/a\n+++ b/a\n${lines.join('\n')}\n`;
const rehearsed = (text, fields = {}) => ({
  renderer: 2,
  commands: [],
  rehearsal: { checks: [{ command: 'npm test', exit_code: 0, output: text }] },
  work: { digest: text, files: ['a'], lines: 2, note: '', patch: Buffer.from(text, 'latin1').toString('base64') },
  ...fields,
});

test('one diff stands for the plans that change the same lines, and marks those with other lines around', async () => {
  const { propose, list } = organisation();
  await propose('api', rehearsed(patch('@@ -1,2 +1,2 @@', ' top', '-old', '+new'), { summary: 'Renew' }));
  await propose('api', rehearsed(patch('@@ -7,2 +7,2 @@', ' top', '-old', '+new'), { request: 'Please' }));
  await propose('web', rehearsed(patch('@@ -1,3 +1,3 @@', ' a', ' b', '-old', '+new')));
  const listing = await list();
  expect(listing.groups.map(({ plans }) => plans.map((plan) => plan.other_context))).toEqual([[false, false, true]]);
  const text = renderQueue(listing, 'runner queue acme', 'text');
  expect(text.match(/^ {2}\+new$/gm)).toHaveLength(1);
  expect(text).toContain('Checks: `npm test`, passed on this diff.');
});

test('plans that differ in any changed byte, right or result are in different groups', () => {
  const adding = (line) => patch('@@ -1 +1 @@', '-old', line);
  const same = adding('+new');
  const plans = [
    ...['+new', '+new ', '+new\r', '+new\r rm', '+new\r@@ rm', '+\xfe', '+\xff'].map((line) => rehearsed(adding(line))),
    ...[same.replaceAll('/a', '/b'), same.replace('100644', '120000')].map((text) => rehearsed(text)),
    ...[
      { commands: ['make'] },
      { hosts: ['a.test'] },
      { risks: ['It skips tests'] },
      { setup: ['make'] },
      { publish: 'push' },
    ].map((fields) => rehearsed(same, fields)),
    ...[{ checks: [] }, undefined].map((rehearsal) => rehearsed(same, { rehearsal })),
    ...['1', '2'].flatMap((n) => [{ request: n }, { work: { digest: n, files: ['a'] }, rehearsal: { checks: [] } }]),
  ];
  expect(new Set(plans.map((fields) => changeOf(somePlan(fields)))).size).toBe(plans.length);
});

test('the list says what each thread needs, and offers only what a comment can approve', async () => {
  const { propose, list } = organisation();
  const outcome = { status: 'failed', reason: 'verify', summary: 'The checks fail.' };
  await propose('api', { question: 'Which version?' });
  await propose('api', { expires: '2001-01-01T00:00:00.000Z' });
  await propose('api', {}, { phase: 'stopped', acted: outcome });
  await propose('api', {}, { revisions: [{ ...somePlan(), commands: [] }] });
  (await propose('api')).thread.comments[0].body += ' and more';
  const rejected = await propose('api');
  rejected.say('writer', `/runner reject ${rejected.id} no`);
  (await propose('api')).thread.open = false;
  await propose('api', {}, { phase: 'published' });
  const heckled = await propose('api');
  for (const verb of ['approve', 'reject']) heckled.say('stranger', `/runner ${verb} ${heckled.id}`);

  const { groups, others } = await list();
  expect(others.map(({ needs }) => needs)).toEqual(['answer', 'new_plan', 'retry', 'new_plan', 'new_plan', 'run']);
  expect(groups).toMatchObject([{ plans: [{ plan_id: heckled.id }] }]);
});

test('nobody comments twice, or where the policy would not count it', async () => {
  const { propose, approve } = organisation();
  const under = (rules) => ({ history: { approvers: [{ ...RULES, ...rules }] } });
  const plans = [
    await propose('api', {}, under({ count: 2 })),
    await propose('api', { requested_by: [ME.login] }, under({ self: false })),
    await propose('api', {}, under({ permission: 'admin' })),
  ];
  const all = { approve: plans.map(({ id }) => id) };
  await approve(all);
  expect(await approve(all)).toMatchObject([
    { status: 'approved', message: 'You had approved it before.' },
    { status: 'refused', message: expect.stringContaining('You asked for this change') },
    { status: 'refused', message: expect.stringContaining('takes admin access') },
  ]);
  expect(plans.map(({ thread }) => thread.comments.length)).toEqual([2, 1, 1]);
});

test('a repository that cannot be read is named, and a spent rate limit stops the comments', async () => {
  const { propose, repositories, list, approve } = organisation();
  const [api, web] = [await propose('api'), await propose('web'), await propose('gone')];
  await propose('web', {}, { from_the_future: true });
  const write = (name, key, value) =>
    gitStore(openGit(repositories.get(name).cloneUrl, BARE_ENV), stateRef('task', key)).swap('', value);
  await write('api', 'spending', { version: 1, charges: {} });
  await write('web', '9', 'not a state');
  repositories.get('gone').cloneUrl += '-moved';
  const { groups, problems } = await list();
  expect(problems.map(({ repository }) => repository)).toEqual(['acme/gone', 'acme/web', 'acme/web']);

  api.forge.post = () => Promise.reject(new ForgeError(403, 'API rate limit exceeded.'));
  expect(await approve({ approve: [groups[0].id] })).toMatchObject([
    { status: 'failed', message: 'API rate limit exceeded.' },
    { status: 'failed', message: 'It was not tried.' },
  ]);
  expect(web.thread.comments).toHaveLength(1);
});

test("a plan's words stay text in the list", async () => {
  const { propose, list } = organisation();
  await propose('api', { summary: '<img src=x> @all | [x](y)', commands: ['ls\n### Fake \u202e'] });
  const listing = await list();
  const markdown = renderQueue(listing, 'runner queue acme', 'markdown');
  expect(markdown).toContain('&lt;img src=x> `@all` \\| \\[x\\](y)');
  for (const text of [markdown, renderQueue(listing, 'runner queue acme', 'text')]) {
    expect(text).toContain('Run: `ls\\n### Fake \\u{202e}`');
    expect(text).toContain(`runner queue acme --approve ${listing.groups[0].id}`);
  }
});

test('on GitHub, the list pages through the organisation and waits out a rate limit', async () => {
  const { hub, plan } = await startFlow({ server: true });
  const plan_id = await plan();
  hub.archived = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`old-${index}`, true]));
  hub.faults.push({ on: /^GET .*comments/, status: 429, headers: { 'retry-after': '0' } });
  const { code, result, stderr } = await runner(scratch(), ['queue', 'acme', '--json'], hub.env);
  expect(result).toMatchObject({ repositories: 1, groups: [{ plans: [{ plan_id, url: hub.last(1).html_url }] }] });
  expect([code, stderr]).toEqual([0, expect.stringContaining('Trying again')]);
});

test.each([
  [['acme'], 'The queue needs your token.'],
  [['https://forge.test/acme'], 'is not a name'],
  [['acme', '--only', 'acme/api'], 'go with --approve'],
])('runner queue %j says what is wrong', async (args, message) => {
  expect(await runner(scratch(), ['queue', ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});
