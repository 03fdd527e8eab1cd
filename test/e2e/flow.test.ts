import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { call, stage as command, finish, runner, submit } from '../support/cli.ts';
import { change, example, FIX, json, look, PLAN, RUN, shell, trail, until, write } from '../support/example.ts';
import { stage } from '../support/library.ts';
import { addRemote, clone, commit, git, read, scratch, writeFiles } from '../support/scratch.ts';

describe.each(['anthropic', 'openai', 'openai-compatible'])('over %s', (provider) => {
  test('plans, refuses, approves, acts and verifies', async () => {
    const { root, say, requests, fix } = await example({ provider, files: { 'AGENTS.md': 'Use tabs.' } });
    say({ ...look(), text: 'PRIVATE THOUGHT' }, PLAN);
    const planned = await runner(root, ['--plan', 'task.yaml']);
    const { id } = json(root, `${RUN}/plan.json`);
    expect(planned.code).toBe(0);
    expect(planned.stdout).toContain(`runner approve task.yaml ${id}`);
    expect(planned.stderr).toContain('read_file value.txt');
    expect(requests[0].text).toContain('Use tabs.');
    expect(requests[0].tools).not.toContain('write_file');
    expect(git(root, 'status', '--porcelain')).toBe('');

    expect(await command(root, 'act')).toMatchObject({ code: 3, status: 'not_approved', reason: 'missing' });
    expect(requests).toHaveLength(2);
    expect(await command(root, 'approve', [id])).toMatchObject({ code: 0, plan_id: id });

    fix();
    const { code, result } = await runner(root, ['--act', 'task.yaml', '--json']);
    expect(code).toBe(0);
    expect(result).toMatchObject({ version: 1, status: 'succeeded', plan_id: id, changed: ['value.txt'], denied: [] });
    expect(result.checks).toMatchObject([{ command: 'bash check.sh', exit_code: 0 }]);
    expect(json(root, `${RUN}/result.json`)).toEqual(result);
    expect(read(root, 'value.txt')).toBe('fixed\n');
    expect(requests[2].text).not.toContain('PRIVATE THOUGHT');
    expect(requests[2].text.length).toBeLessThan(7000);
    expect((await runner(root, ['audit', 'verify', result.audit_path, '--digest', result.audit_digest])).code).toBe(0);
    expect(await stage(root, 'act')).toMatchObject({ code: 3, reason: 'used' });
  });
});

test('plan mode changes nothing, in the files or in .git', async () => {
  const { root, say, requests } = await example({ policy: { approval_mode: 'allow' } });
  writeFiles(root, { 'untracked.txt': 'mine\n' });
  const listing = () =>
    fs
      .readdirSync(root, { recursive: true })
      .filter((name) => !name.startsWith('.runner'))
      .sort();
  const before = listing();
  say(write('made.txt'), shell('touch made.txt'), shell('cat value.txt | tee made.txt'), shell('cat value.txt'), PLAN);
  const planned = await stage(root, 'plan');
  expect(planned.status).toBe('planned');
  expect(planned.denied.map(({ rule }) => rule)).toEqual(['mode', 'mode', 'mode']);
  expect(requests.at(-1).text).toContain('broken');
  expect(listing()).toEqual(before);
  expect(Object.keys(json(root, `${RUN}/plan.json`).basis.uncommitted)).toEqual(['untracked.txt']);
});

test('a plan that the policy refuses goes back to the model', async () => {
  const rules = [{ tool_id: 'shell_exec', command: 'npm publish*', decision: 'deny', reason: 'Releases are manual' }];
  const { root, say, requests } = await example({ policy: { rules } });
  say(submit({ commands: ['npm publish'], paths: ['task.yaml'] }), PLAN);
  expect((await stage(root, 'plan')).status).toBe('planned');
  expect(requests[1].text).toContain('Releases are manual');
  expect(json(root, `${RUN}/plan.json`)).toMatchObject({ commands: [], paths: ['value.txt'] });
});

test('a changed plan has no approval', async () => {
  const { root, approved, requests } = await example();
  await approved();
  const plan = json(root, `${RUN}/plan.json`);
  writeFiles(root, { [`${RUN}/plan.json`]: { ...plan, commands: ['npm publish'] } });
  expect(await stage(root, 'act')).toMatchObject({ code: 3, reason: 'tampered' });
  writeFiles(root, { [`${RUN}/plan.json`]: '{ broken' });
  expect(await stage(root, 'act')).toMatchObject({ code: 3, reason: 'tampered' });
  expect(requests).toHaveLength(1);
});

test('a declined call is told what it may do, and is listed', async () => {
  const { root, approved, say, requests } = await example();
  await approved({ commands: ['bash check.sh'] });
  say(write('extra.txt'), shell('bash check.sh && touch extra.txt'), FIX, finish());
  const acted = await stage(root, 'act');
  expect(acted).toMatchObject({ status: 'succeeded', denied: [{ subject: 'extra.txt' }, { tool_id: 'shell_exec' }] });
  expect(requests[2].text).toMatch(/Declined.*request_approval/);
  expect(fs.existsSync(path.join(root, 'extra.txt'))).toBe(false);
});

test('a failing check goes back to the model, twice at most', async () => {
  const mended = await example();
  await mended.approved();
  mended.say(look(), change('broken', 'wrong'), finish(), change('wrong', 'fixed'), finish());
  expect((await stage(mended.root, 'act')).status).toBe('succeeded');
  expect(mended.requests.at(-2).text).toContain('The check `bash check.sh` exited 1');

  const { root, approved, say, requests } = await example();
  await approved();
  say(look(), change('broken', 'wrong'), finish(), finish(), finish(), finish());
  expect(await stage(root, 'act')).toMatchObject({ code: 1, reason: 'verify', changed: ['value.txt'] });
  expect(requests).toHaveLength(1 + 5);
});

test('the patch holds only this run, with binaries, renames and modes', async () => {
  const script = "printf '\\0\\1\\377' > 'out/é b.bin'; mv other.txt out/moved.txt; chmod +x out/tool.sh";
  const { root, approved, say } = await example({
    task: { verify: ['bash check.sh && echo log > check.log'] },
    files: { 'make.sh': `${script}; echo x > build.cache`, 'out/tool.sh': 'true\n', '.gitignore': '*.cache\n' },
  });
  const fresh = clone(root);
  writeFiles(root, { 'lying.txt': 'mine\n', 'check.sh': `${read(root, 'check.sh')}# mine\n` });
  await approved({ paths: ['value.txt', 'other.txt', 'out/**'], commands: ['bash make.sh'] });
  say(FIX, shell('bash make.sh'), finish());
  const acted = await stage(root, 'act');
  expect(acted.changed).toEqual(['other.txt', 'out/moved.txt', 'out/tool.sh', 'out/é b.bin', 'value.txt']);
  expect(acted.status).toBe('succeeded');
  expect(read(root, `${RUN}/changes.patch`)).toContain('rename to out/moved.txt');
  git(fresh, 'apply', acted.patch_path);
  expect([...fs.readFileSync(path.join(fresh, 'out/é b.bin'))]).toEqual([0, 1, 255]);
  expect(fs.statSync(path.join(fresh, 'out/tool.sh')).mode & 0o100).toBeTruthy();
  expect(git(root, 'diff', '--cached', '--name-only')).toBe('');
});

test('what the checks create is not out of scope, even when the model ran them first', async () => {
  const { root, approved, say } = await example({
    files: { 'check.sh': 'date +%N > report.xml; grep -q fixed value.txt' },
  });
  await approved();
  say(shell('bash check.sh'), finish(), FIX, finish());
  expect(await stage(root, 'act')).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
});

test.each([
  ['a protected file', 'mkdir -p .github/workflows; echo x > .github/workflows/ci.yml'],
  ['the policy', 'echo >> policy.yaml'],
  ['a nested repository', 'git init -q nested; echo x > nested/file'],
])('a script that writes %s fails the act', async (_name, script) => {
  const { root, approved, say } = await example({ files: { 'make.sh': script } });
  await approved({ commands: ['bash make.sh'] });
  say(FIX, shell('bash make.sh'), finish());
  expect(await stage(root, 'act')).toMatchObject({ code: 1, reason: 'out_of_scope' });
});

test('a shallow, detached clone acts on plan and approval files, in a run folder of its own', async () => {
  const { root, approved, fix } = await example();
  commit(root, { 'later.txt': 'x' });
  const remote = addRemote(root);
  const handed = scratch();
  const files = ['--plan-file', `${handed}/my plan.json`, '--approval-file', `${handed}/ok.json`];
  const id = await approved({}, files);
  const there = clone(remote, '--depth', '1');
  git(there, 'checkout', '-q', '--detach');
  fix();
  expect(await stage(there, 'act', [...files, '--dir', `${handed}/run`])).toMatchObject({
    status: 'succeeded',
    plan_id: id,
  });
  expect(trail(handed, 'run')).toContainEqual(expect.objectContaining({ type: 'plan_loaded', plan_id: id }));
});

test('nothing to do is no_changes only if the checks pass, and act then agrees', async () => {
  const { root, say } = await example();
  say(finish('All fine'), finish('All fine'), finish('All fine'));
  expect(await stage(root, 'plan')).toMatchObject({ code: 1, reason: 'verify' });
  commit(root, { 'value.txt': 'fixed\n' });
  say(finish('All fine'));
  expect(await stage(root, 'plan')).toMatchObject({ code: 0, status: 'no_changes', summary: 'All fine' });
  expect(await stage(root, 'act')).toMatchObject({ code: 0, status: 'no_changes' });
});

test('probes run on a copy, and the runner puts them in the plan as evidence', async () => {
  const probes = ['touch installed', 'test -e installed && bash check.sh'];
  const { root, say, fix } = await example({ task: { probes } });
  say(shell('touch installed'), PLAN);
  const { plan_id } = await stage(root, 'plan');
  expect(json(root, `${RUN}/plan.json`).evidence).toMatchObject([
    { exit_code: 0 },
    { command: probes[1], exit_code: 1 },
  ]);
  expect(git(root, 'status', '--porcelain')).toBe('');
  await stage(root, 'approve', [plan_id]);
  fix();
  expect((await stage(root, 'act')).status).toBe('succeeded');
});

test('a recorded run replays with no model, against a new policy', async () => {
  const { root, approved, fix } = await example();
  const again = clone(root);
  await approved();
  fix();
  await stage(root, 'act');
  const rules = [{ tool_id: 'edit_file', decision: 'deny' }];
  const flags = ['--model', `replay/${root}/${RUN}`, '--policy', `${scratch({ 'p.yaml': { rules } })}/p.yaml`];
  const { plan_id, stderr } = await command(again, 'plan', flags);
  expect(stderr).toContain('replay');
  await stage(again, 'approve', [plan_id, ...flags]);
  expect(await stage(again, 'act', flags)).toMatchObject({ reason: 'blocked', denied: [{ tool_id: 'edit_file' }] });
});

test('sub-agents run under the plan, in parallel, and cannot ask for more', async () => {
  const { root, approved, say, requests } = await example({ task: { tools: ['agents'] } });
  await approved();
  // Neither is answered until both have asked.
  const afterBoth = () => until(() => requests.length === 4).then(() => finish('REPORT'));
  const spawn = (prompt, more) => call('spawn_agent', { prompt, ...more }).calls[0];
  say({ calls: [spawn('One'), spawn('Two')] }, afterBoth, afterBoth);
  say({ calls: [spawn('Read only')] }, write('value.txt'), finish());
  say({ calls: [spawn('Fix it', { write: true })] }, write('extra.txt'), FIX, finish(), finish());
  const acted = await stage(root, 'act');
  expect(acted).toMatchObject({ status: 'succeeded', changed: ['value.txt'], usage: { requests: 12 } });
  expect(acted.denied.map(({ subject }) => subject)).toEqual(['value.txt', 'extra.txt']);
  expect(requests[4].text.match(/REPORT/g)).toHaveLength(2);
  expect(requests.at(-2).tools).toContain('edit_file');
  expect(requests.at(-2).tools.filter((name) => /spawn|approval|submit|ask/.test(name))).toEqual([]);
});
