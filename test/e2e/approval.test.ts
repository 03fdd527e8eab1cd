import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { seal } from '../../src/plan/id.ts';
import { call, stage as command, DIST, finish, preload, runner, submit } from '../support/cli.ts';
import { example, FIX, json, look, PLAN, RUN, shell, trail, write } from '../support/example.ts';
import { stage } from '../support/library.ts';
import { need } from '../support/programs.ts';
import { addRemote, clone, commit, git, read, scratch, writeFiles } from '../support/scratch.ts';

const GIT = ['--store', 'git'];

test('feedback reaches the next revision, which voids the first', async () => {
  const { root, say, requests } = await example({ task: { prompt: 'Fix {{ inputs.what }}', inputs: { what: '' } } });
  say(PLAN, submit({ paths: ['value.txt', 'other.txt'] }));
  const first = (await command(root, 'plan', ['--input', 'what=THE VALUE'])).plan_id;
  await stage(root, 'approve', [first]);
  await command(root, 'reject', [first, '--feedback', 'Mind other.txt too']);
  expect(await stage(root, 'act')).toMatchObject({ code: 3, reason: 'rejected' });
  const second = (await stage(root, 'plan')).plan_id;
  expect(requests[1].text).toMatch(/THE VALUE.*Mind other.txt too/);
  expect(await stage(root, 'approve', [first])).toMatchObject({ code: 3, reason: 'stale' });
  expect(await stage(root, 'act')).toMatchObject({ code: 3, reason: 'missing', plan_id: second });
  expect((await runner(root, ['show', 'task.yaml'])).stdout).toContain('+- **Write:** `value.txt`, `other.txt`');
  expect(json(root, `${RUN}/revisions/1.json`).id).toBe(first);
});

test('edit seals a changed plan.json or a file, and refuses what the runner sets', async () => {
  const { root, approved, say } = await example();
  const first = await approved();
  const plan = json(root, `${RUN}/plan.json`);
  writeFiles(root, { [`${RUN}/plan.json`]: { ...plan, checks: [] } });
  expect(await stage(root, 'edit')).toMatchObject({ code: 2, summary: expect.stringContaining('"checks"') });
  writeFiles(root, { [`${RUN}/plan.json`]: { ...plan, paths: ['value.txt', 'a.txt'] } });
  expect(await stage(root, 'edit')).toMatchObject({ status: 'planned', plan_id: expect.not.stringMatching(first) });
  expect(await stage(root, 'act')).toMatchObject({ code: 3, reason: 'missing' });

  const files = scratch({
    'bad.yaml': 'paths: [.git/config]',
    'typo.yaml': 'comands: []',
    'good.yaml': 'commands: [touch a.txt]',
  });
  expect((await stage(root, 'edit', ['--from', `${files}/bad.yaml`])).code).toBe(2);
  expect((await command(root, 'edit', ['--from', `${files}/typo.yaml`])).summary).toMatch(/typo.yaml:1:1.*"commands"/);
  await stage(root, 'approve', [(await stage(root, 'edit', ['--from', `${files}/good.yaml`])).plan_id]);
  say(FIX, shell('touch a.txt'), finish());
  expect(await stage(root, 'act')).toMatchObject({ status: 'succeeded', changed: ['a.txt', 'value.txt'] });
});

test('on a terminal, edit opens $EDITOR on the current plan, and keeps a refused draft to be mended', async () => {
  const { root, approved } = await example();
  const remote = addRemote(root);
  await approved({}, GIT);
  const from = `${scratch({ 'more.yaml': 'commands: [touch a.txt]' })}/more.yaml`;
  await command(clone(remote), 'edit', ['--from', from, ...GIT]);

  const terminal = preload('process.stdin.isTTY = process.stdout.isTTY = true');
  const edit = (EDITOR) => command(root, 'edit', GIT, { ...terminal, EDITOR });
  expect(await edit('false')).toMatchObject({ code: 2, summary: expect.stringContaining('(false) exited 1') });
  expect((await edit('sed -i.old s,value.txt,.git/config,')).summary).toContain('what cannot be done');
  expect((await edit('sed -i.old s,.git/config,other.txt,')).status).toBe('planned');
  expect(json(root, `${RUN}/plan.json`)).toMatchObject({
    revision: 3,
    paths: ['other.txt'],
    commands: ['touch a.txt'],
  });
});

test('a note reaches the model, and trust widens the plan where the policy permits', async () => {
  const { root, say, requests } = await example({ policy: { approvals: { trust: ['write'] } } });
  say(PLAN);
  const { plan_id } = await stage(root, 'plan');
  expect(await stage(root, 'approve', [plan_id, '--trust', 'bash'])).toMatchObject({ code: 3, reason: 'unauthorized' });
  await command(root, 'approve', [plan_id, '--trust', 'write', '--note', 'Add a changelog']);
  say(FIX, write('CHANGES'), shell('touch x'), finish());
  expect(await stage(root, 'act')).toMatchObject({
    changed: ['CHANGES', 'value.txt'],
    denied: [{ subject: 'touch x' }],
  });
  expect(requests[1].text).toContain('Add a changelog');
});

test('an approval expires, by the library as by the command', async () => {
  const { root, approved } = await example({ policy: { approvals: { expires: '2h' } } });
  await approved();
  const { act } = await import(path.join(DIST, 'index.js'));
  const result = await act({ task: 'task.yaml', cwd: root, now: () => Date.now() + 3 * 3_600_000 });
  expect(result).toMatchObject({ status: 'not_approved', reason: 'expired' });
});

test.each([
  ['a BOM and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
])('plan and approval files saved with %s still count', async (_name, save) => {
  const { root, approved, fix } = await example();
  await approved();
  for (const name of [`${RUN}/plan.json`, `${RUN}/approval.json`]) writeFiles(root, { [name]: save(read(root, name)) });
  fix();
  expect((await stage(root, 'act')).status).toBe('succeeded');
});

test('a plan file that carries a result is refused, though its id is right', async () => {
  const { root, say } = await example();
  say(PLAN);
  await stage(root, 'plan');
  const { id: _, ...plan } = json(root, `${RUN}/plan.json`);
  const forged = scratch({ 'plan.json': seal({ ...plan, status: 'succeeded' }) });
  const acted = await stage(root, 'act', ['--plan-file', `${forged}/plan.json`]);
  expect(acted).toMatchObject({ code: 3, status: 'not_approved', summary: expect.stringContaining('is not a plan') });
});

describe('staleness', () => {
  test.each([
    ['a file that it may write', { 'value.txt': 'moved\n' }, 'value.txt'],
    ['a new file under its globs', { 'src/new.txt': 'new\n' }, 'src/new.txt'],
    ['a file that it read', { 'check.sh': 'true\n' }, 'check.sh'],
    ['the policy', { 'policy.yaml': { sandbox: 'off', approval_mode: 'allow' } }, 'policy'],
    ['the instructions', { 'AGENTS.md': 'Be bold.' }, 'instructions'],
  ])('a change to %s is named, in a depth-1 clone too', async (_name, files, named) => {
    const { root, approved, say, requests } = await example();
    const remote = addRemote(root);
    say(shell('cat check.sh'));
    await approved({ paths: ['value.txt', 'src/**'] }, GIT);
    commit(root, files);
    git(root, 'push', '-q');
    const acted = await stage(clone(remote, '--depth', '1'), 'act', GIT);
    expect(acted).toMatchObject({ code: 3, reason: 'stale', summary: expect.stringContaining(named) });
    expect(requests).toHaveLength(2);
  });

  test('so is a change to the task, an input or an uncommitted file', async () => {
    const { root, approved } = await example({ task: { inputs: { hint: 'a' } } });
    await approved();
    expect((await stage(root, 'act', ['--input', 'hint=b'])).summary).toContain('the input hint changed');
    writeFiles(root, { 'task.yaml': { ...json(root, 'task.yaml'), verify: [] }, 'value.txt': 'mine' });
    expect((await stage(root, 'act')).summary).toContain('the task changed; value.txt changed');
  });

  test('unrelated drift is recorded, unless the policy wants the same commit', async () => {
    const { root, approved, fix } = await example();
    await approved();
    const to = commit(root, { 'other.txt': 'moved\n' });
    fix();
    expect((await stage(root, 'act')).status).toBe('succeeded');
    expect(trail(root)).toContainEqual(expect.objectContaining({ type: 'drift', to }));

    const exact = await example({ policy: { approvals: { drift: 'none' } } });
    await exact.approved();
    commit(exact.root);
    expect(await stage(exact.root, 'act')).toMatchObject({ code: 3, reason: 'stale' });
  });

  test('committing the plan and approval files never stales the plan', async () => {
    const { root, approved, fix } = await example({ policy: { approvals: { drift: 'none' } } });
    const files = ['--plan-file', 'plans/plan.json', '--approval-file', 'plans/approval.json'];
    await approved({ paths: ['**'] }, files);
    commit(root);
    const there = clone(addRemote(root), '--depth', '1');
    fix();
    expect(await command(there, 'act', files)).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
  });
});

test('signers: only distinct, listed keys count, and a signature covers the trust', async (context) => {
  need(context, 'ssh-keygen');
  const keys = scratch();
  for (const name of ['a', 'b', 'stranger'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', `${keys}/${name}`]);
  const signers = ['a', 'b'].map((name) => `${name}@example.com ${read(keys, `${name}.pub`)}`).join('');
  const { root, say, fix } = await example({
    policy: { approvals: { signers: 'signers', count: 2 } },
    files: { signers },
  });
  say(PLAN);
  const { plan_id } = await stage(root, 'plan');
  const approve = (name) => stage(root, 'approve', [plan_id, ...(name ? ['--key', `${keys}/${name}`] : [])]);
  expect(await approve()).toMatchObject({ code: 3, reason: 'unauthorized' });
  expect(await approve('stranger')).toMatchObject({ code: 3, reason: 'unauthorized' });
  writeFiles(root, { [`${RUN}/approval.json`]: { version: 1, plan_id, approvals: [{ by: 'a' }, { by: 'b' }] } });
  expect(await stage(root, 'act')).toMatchObject({ code: 3, reason: 'unauthorized' });
  await approve('a');
  await approve('a');
  expect(await stage(root, 'act')).toMatchObject({ code: 3, summary: expect.stringContaining('1 of the 2') });
  await command(root, 'approve', [plan_id, '--key', `${keys}/b`]);

  const file = json(root, `${RUN}/approval.json`);
  writeFiles(root, {
    [`${RUN}/approval.json`]: { ...file, approvals: file.approvals.map((one) => ({ ...one, trust: ['bash'] })) },
  });
  expect(await stage(root, 'act')).toMatchObject({ code: 3, reason: 'unauthorized' });
  writeFiles(root, { [`${RUN}/approval.json`]: file });
  fix();
  expect((await stage(root, 'act')).status).toBe('succeeded');
  expect(trail(root).findLast(({ type }) => type === 'approval')).toMatchObject({
    via: 'signature',
    by: ['a@example.com', 'b@example.com'],
  });
});

test.each(['folder', 'git'])('of racing acts with the %s store, one runs', async (store) => {
  const { root, approved, fix, requests } = await example();
  const remote = addRemote(root);
  await approved({}, ['--store', store]);
  fix();
  const places = [1, 2, 3].map(() => (store === 'git' ? clone(remote) : root));
  const results = await Promise.all(places.map((place) => command(place, 'act', ['--store', store])));
  expect(results.map(({ reason, status }) => reason ?? status).sort()).toEqual(['succeeded', 'used', 'used']);
  expect(requests).toHaveLength(1 + 3);
  expect((await command(store === 'git' ? clone(remote) : root, 'act', ['--store', store])).reason).toBe('used');
});

describe('amendments', () => {
  test('one is finished in a second clone, through a bare remote', async () => {
    const { root, approved, say, requests } = await example();
    const remote = addRemote(root);
    const first = await approved({}, GIT);
    say(FIX, call('request_approval', { reason: 'The notes need it too', paths: ['notes.txt', 'value.txt'] }));
    const paused = await stage(root, 'act', GIT);
    expect(paused).toMatchObject({ code: 4, status: 'needs_approval', plan_id: expect.not.stringMatching(first) });
    const [shown] = read(root, `${RUN}/plan.md`).split('### Work so far');
    expect(shown).toContain('`notes.txt`');
    expect(shown).not.toContain('`value.txt`');

    const there = clone(remote, '--depth', '1');
    expect((await stage(there, 'act', GIT)).reason).toBe('missing');
    await stage(clone(remote), 'approve', [paused.plan_id, ...GIT]);
    say(write('notes.txt'), finish());
    expect(await stage(there, 'act', GIT)).toMatchObject({ status: 'succeeded', changed: ['notes.txt', 'value.txt'] });
    expect(requests.at(-1).text).toContain('edit_file value.txt');
    expect(read(there, 'value.txt')).toBe('fixed\n');
  });

  test('files that an approved command wrote outside the plan are asked for', async () => {
    const { root, approved, say } = await example({ files: { 'make.sh': 'echo x > "lock [1].txt"' } });
    await approved({ commands: ['bash make.sh'] });
    say(FIX, shell('bash make.sh'), finish());
    const paused = await stage(root, 'act');
    expect(paused).toMatchObject({ code: 4, summary: expect.stringContaining('lock [1].txt') });
    await stage(root, 'approve', [paused.plan_id]);
    say(finish());
    expect(await stage(root, 'act')).toMatchObject({ status: 'succeeded', changed: ['lock [1].txt', 'value.txt'] });
  });

  test('feedback answers a question, and the work goes into the next plan', async () => {
    const { root, say, requests } = await example();
    say(call('ask_question', { question: 'Which value?' }));
    const asked = await stage(root, 'plan');
    expect(asked).toMatchObject({ code: 4, reason: 'question' });
    expect((await stage(root, 'approve', [asked.plan_id])).code).toBe(2);
    await stage(root, 'reject', [asked.plan_id, '--feedback', 'The only one']);
    say(PLAN, FIX, call('ask_question', { question: 'Notes too?' }));
    await stage(root, 'approve', [(await stage(root, 'plan')).plan_id]);
    expect(requests[1].text).toMatch(/Which value.*The only one/);

    await stage(root, 'reject', [(await stage(root, 'act')).plan_id, '--feedback', 'No notes']);
    say(PLAN, finish());
    await stage(root, 'approve', [(await stage(root, 'plan')).plan_id]);
    expect(requests.at(-1).text).toMatch(/Notes too.*No notes.*\+fixed/);
    expect(await stage(root, 'act')).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
  });

  test('saved work that was swapped in the store is refused', async () => {
    const { root, approved, say } = await example();
    await approved();
    say(FIX, call('request_approval', { reason: 'More', paths: ['notes.txt'] }));
    await stage(root, 'approve', [(await stage(root, 'act')).plan_id]);
    const name = fs.readdirSync(`${root}/${RUN}/state`).find((one) => read(root, `${RUN}/state/${one}`));
    const state = json(root, `${RUN}/state/${name}`);
    const patch = btoa(atob(state.work.patch).replace('+fixed', '+other'));
    writeFiles(root, { [`${RUN}/state/${name}`]: { ...state, work: { ...state.work, patch } } });
    expect(await stage(root, 'act')).toMatchObject({ code: 3, reason: 'tampered' });
  });
});

describe('standing approvals', () => {
  const standing = (more) => ({
    approvals: { standing: [{ name: 'small-fixes', expires: '2999-01-01', task: 'task', paths: ['*.txt'], ...more }] },
  });

  test('a plan inside the envelope needs no person, and the trail names the rule', async () => {
    const { root, say, fix } = await example({ policy: standing() });
    say(PLAN);
    fix();
    expect((await stage(root, 'run')).status).toBe('succeeded');
    expect(trail(root)).toContainEqual(
      expect.objectContaining({ type: 'approval', via: 'standing', rule: 'small-fixes' }),
    );
  });

  test.each([
    ['a command outside it', {}, { commands: ['make'] }, []],
    ['an expired envelope', { expires: '2001-01-01' }, {}, []],
    ['a larger budget', { budget: { iterations: 5 } }, {}, []],
    ['a layer without it', {}, {}, ['--policy', 'default']],
  ])('%s goes to a person', async (_name, envelope, draft, flags) => {
    const { root, say } = await example({ policy: standing(envelope) });
    say(submit({ paths: ['value.txt'], ...draft }));
    expect((await stage(root, 'run', flags)).status).toBe('planned');
    expect((await stage(root, 'act', flags)).reason).toBe('missing');
  });

  test('--yes does not lift it', async () => {
    const { root, say } = await example({ policy: standing() });
    say(PLAN, write('new.js'), FIX, finish());
    const result = await stage(root, 'run', ['--yes']);
    expect(result).toMatchObject({ changed: ['value.txt'], denied: [{ rule: 'approvals.standing' }] });
  });

  test("a person's approval comes first, with its note", async () => {
    const { root, say, fix, requests } = await example({ policy: standing() });
    say(PLAN);
    await stage(root, 'approve', [(await stage(root, 'plan')).plan_id, '--note', 'Keep the newline']);
    fix();
    await stage(root, 'act');
    expect(JSON.stringify(requests[1])).toContain('Keep the newline');
  });

  test('the plan after a rejection goes to a person', async () => {
    const { root, say } = await example({ policy: standing() });
    say(PLAN, PLAN);
    await stage(root, 'reject', [(await stage(root, 'plan')).plan_id, '--feedback', 'Not this']);
    expect((await stage(root, 'run')).status).toBe('planned');
    expect((await stage(root, 'run')).status).toBe('waiting');
  });

  test.each(['', '*.txt -diff\n'])(
    'so does a patch that is larger than it allows, with attributes %j',
    async (attributes) => {
      const { root, say } = await example({
        policy: standing({ diff_lines: 3 }),
        files: { '.gitattributes': attributes },
      });
      say(PLAN, look(), write('value.txt', 'fixed\n1\n2\n3\n'), finish());
      expect(await stage(root, 'run')).toMatchObject({ code: 4, summary: expect.stringContaining('5 lines') });
      expect((await stage(root, 'run')).status).toBe('waiting');
    },
  );
});
