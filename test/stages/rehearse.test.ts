import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { needSandbox } from '../sandbox/support.ts';
import { call, finish, runner, startRunner } from '../support/cli.ts';
import { planAndApprove, stage } from '../support/library.ts';
import { startModelServer } from '../support/model-server.ts';
import { BUG, FIX, FIXING, NEW_TEST, project, run, submitDiff, write } from '../support/project.ts';
import { addRemote, clone, commit, git, read, scratch } from '../support/scratch.ts';

const rehearsed = (task = {}, files = {}) => project({ rehearse: true, ...task }, files);
const checksIn = ({ events }) =>
  events.filter(({ type }) => type === 'check').map(({ kind, tree, exit_code }) => `${kind} ${tree} ${exit_code}`);
const editPaths = (root, paths) =>
  stage(root, 'edit', ['--from', path.join(scratch({ 'e.yaml': { paths } }), 'e.yaml')]);
const UNSANDBOXED = [{ policy: 'policy.yaml' }, { 'policy.yaml': { sandbox: 'off' } }];
const WITH_TEST = [...FIXING, write('tests/add.sh', NEW_TEST), submitDiff({ paths: ['**'] })];

describe('a rehearsal in the sandbox', () => {
  test('proposes the diff with its checks and proof, and act applies it with no model', async (context) => {
    await needSandbox(context);
    const { root, script, plan, folder, replay } = rehearsed();
    script([run('sh check.sh && echo scratch > /tmp/note'), ...WITH_TEST]);
    const planned = await stage(root, 'plan');
    expect(planned).toMatchObject({ status: 'planned', denied: [], changed: [] });
    expect(git(root, 'status', '--porcelain')).toBe('');
    expect(plan()).toMatchObject({ paths: ['sum.sh', 'tests/add.sh'], proof: 'fails_without_change', risks: [] });
    expect(checksIn(planned)).toEqual(['baseline clean 0', 'verify clean 0', 'proof clean 1']);
    expect(new Set(planned.events.flatMap((event) => (event.type === 'tool_call' ? event.tree : [])))).toEqual(
      new Set(['scratch']),
    );
    expect(folder('plan.md')).toContain(`-${BUG}+${FIX}`);
    expect((await stage(root, 'act')).code).toBe(3);

    await stage(root, 'approve', [planned.plan_id]);
    fs.rmSync(replay);
    commit(root, { 'other.txt': 'The base moves.\n' });
    const acted = await stage(root, 'act');
    expect(acted).toMatchObject({ status: 'succeeded', changed: ['sum.sh', 'tests/add.sh'], usage: { requests: 0 } });
    expect(checksIn(acted)).toEqual(['verify clean 0']);
    expect(read(root, 'sum.sh')).toBe(FIX);
    expect(folder('changes.patch')).toBe(folder('plan.diff'));
  });

  test('carries every kind of change byte for byte, in plan.json alone', async (context) => {
    await needSandbox(context);
    const files = { 'old.txt': 'a\nb\nc\n', 'gone.txt': 'x\n', 'dos.txt': 'a\r\nb\r\n' };
    const { root, script, folder } = rehearsed({}, files);
    const other = clone(addRemote(root));
    const changes = String.raw`mv old.txt 'né w.txt'; rm gone.txt; chmod +x sum.sh; ln -s sum.sh link; printf '\0\377' > blob; printf 'c\r\n' >> dos.txt`;
    script([
      run(changes),
      write('lib/add.sh', 'ignored, but written on purpose\n'),
      run('mkdir node_modules; echo 1 > node_modules/x'),
      submitDiff(),
    ]);
    const { plan_id } = await stage(root, 'plan');
    expect(folder('plan.md')).toMatch(/`né w.txt`: renamed from `old.txt`/);
    expect(folder('plan.md')).toMatch(/binary files.*\n.*executable.*\n.*symlinks/);

    const handed = ['--plan-file', path.join(scratch({ 'plan.json': folder('plan.json') }), 'plan.json')];
    expect((await stage(other, 'approve', [plan_id, ...handed])).status).toBe('succeeded');
    expect((await stage(other, 'act', handed)).status).toBe('succeeded');
    const at = (name) => path.join(other, name);
    expect([read(other, 'né w.txt'), read(other, 'dos.txt'), fs.readlinkSync(at('link'))]).toEqual([
      'a\nb\nc\n',
      'a\r\nb\r\nc\r\n',
      'sum.sh',
    ]);
    expect([...fs.readFileSync(at('blob'))]).toEqual([0, 255]);
    expect(fs.statSync(at('sum.sh')).mode & 0o100).toBe(0o100);
    expect(['old.txt', 'gone.txt', 'node_modules', 'lib/add.sh'].filter((name) => fs.existsSync(at(name)))).toEqual([
      'lib/add.sh',
    ]);
  });

  test('hands failing checks back, fails with the work saved, and goes on from it', async (context) => {
    await needSandbox(context);
    const { root, script, plan, folder } = rehearsed();
    const cheat = run('mkdir node_modules; echo true > node_modules/ok.sh');
    script([cheat, write('tests/add.sh', 'sh node_modules/ok.sh\n'), submitDiff(), submitDiff(), submitDiff()]);
    const failed = await stage(root, 'plan');
    expect(failed).toMatchObject({ status: 'failed', reason: 'verify', usage: { requests: 5 } });
    expect((await runner(root, ['show', 'task.yaml', '--diff'])).stdout).toContain('+sh node_modules/ok.sh');
    expect(folder('transcripts/001-plan.jsonl')).not.toContain('failed before your change');

    script([run('grep -q node_modules tests/add.sh && echo true > tests/add.sh'), ...FIXING, submitDiff()]);
    expect((await stage(root, 'continue')).status).toBe('planned');
    expect(plan()).toMatchObject({ paths: ['sum.sh', 'tests/add.sh'], proof: 'passes_without_change' });
    expect(plan().planner.usage.requests).toBe(9);
  });

  test('tells the model which of the failing checks failed before its change', async (context) => {
    await needSandbox(context);
    const { root, script, folder } = rehearsed({ verify: ['sh missing.sh'] });
    script([...FIXING, submitDiff(), call('finish', { summary: 'It was red already.', gave_up: true })]);
    expect((await stage(root, 'plan')).reason).toBe('verify');
    expect(folder('transcripts/001-plan.jsonl')).toMatch(/failed before your change too.*sh missing\.sh/);
  });

  test('keeps the work and the spending of a killed rehearsal', async (context) => {
    await needSandbox(context);
    const { root, script, plan } = rehearsed();
    script([...FIXING, { text: 'now waiting', ...run('sleep 60') }]);
    const { child, output, done } = startRunner(root, ['plan', 'task.yaml']);
    await expect.poll(() => output.stderr, { timeout: 60_000 }).toContain('now waiting');
    child.kill('SIGKILL');
    await done;
    script([submitDiff()]);
    expect((await stage(root, 'continue')).status).toBe('planned');
    expect(plan()).toMatchObject({ paths: ['sum.sh'], planner: { usage: { requests: 3 } } });
  });

  test('goes on from a rejected diff on another machine, and shows what changed', async (context) => {
    await needSandbox(context);
    const { root, script, folder } = rehearsed();
    const [other, store] = [clone(addRemote(root)), ['--store', 'git']];
    script([...FIXING, submitDiff()]);
    const { plan_id } = await stage(root, 'plan', store);
    expect(folder('plan.md')).not.toContain('without the change');
    await stage(root, 'reject', [plan_id, '--feedback', 'Add a test', '--by', 'reviewer', ...store]);
    script([write('tests/add.sh', NEW_TEST), submitDiff()]);
    await stage(other, 'plan', store);
    const [, since] = /### Since revision 1(.*)### Diff: 2 files/s.exec(read(other, '.runner/task/plan.md'));
    expect(since).toMatch(/Add a test.*\+\[ "\$\(sh sum.sh 2 3/s);
    expect(since).not.toContain(FIX);
  });

  test('is stale when a file of the diff moves, and leaves the workspace alone when the checks fail in act', async (context) => {
    await needSandbox(context);
    const { root, script } = rehearsed();
    script(WITH_TEST);
    await planAndApprove(root);
    commit(root, { 'sum.sh': `${BUG}\n\n\n\n\n# far from the change\n` });
    expect(await stage(root, 'act')).toMatchObject({
      code: 3,
      summary: expect.stringContaining('stale: sum.sh changed'),
    });
    commit(root, { 'sum.sh': BUG, 'tests/new.sh': 'false\n' });
    expect(await stage(root, 'act')).toMatchObject({ reason: 'verify', code: 1, changed: [], usage: { requests: 0 } });
    expect(git(root, 'status', '--porcelain')).toBe('');
    commit(root, { 'tests/new.sh': 'true\n' });
    expect((await stage(root, 'retry')).status).toBe('succeeded');
  });

  test('leaves out what set-up and the checks write, and refuses what no plan may change', async (context) => {
    await needSandbox(context);
    const verify = ['mkdir -p cache; touch "cache/$(ls tests | wc -l)"; sh check.sh'];
    const { root, script, plan } = rehearsed({ setup: ['date > built.txt'], verify });
    const generate = "echo 'mkdir -p .github/workflows; touch .github/workflows/x.yml' > /tmp/a.sh; sh /tmp/a.sh";
    script([
      ...FIXING,
      write('tests/add.sh', NEW_TEST),
      run(verify[0]),
      run(generate),
      submitDiff(),
      run("echo 'rm .github/workflows/x.yml' > /tmp/b.sh; sh /tmp/b.sh"),
      submitDiff(),
    ]);
    expect(await stage(root, 'plan')).toMatchObject({ status: 'planned', usage: { requests: 8 } });
    expect(plan().paths).toEqual(['sum.sh', 'tests/add.sh']);
  });

  test('with commands, a further change in act is an amendment that shows its diff', async (context) => {
    await needSandbox(context);
    const { root, script, folder } = rehearsed();
    const later = [run('sh tests/zero.sh'), run("echo '# unreviewed' >> sum.sh"), finish()];
    script([...FIXING, submitDiff({ commands: ['sh tests/zero.sh'] })], later);
    await planAndApprove(root);
    const paused = await stage(root, 'act');
    expect(paused).toMatchObject({ status: 'needs_approval', reason: 'amendment' });
    expect(folder('plan.md')).toMatch(/The diff changed by:.*\+# unreviewed/s);
    script([], [finish()]);
    await stage(root, 'approve', [paused.plan_id]);
    expect((await stage(root, 'act')).status).toBe('succeeded');
  });

  test('no diff is no_changes only if the checks pass', async (context) => {
    await needSandbox(context);
    const { root, script } = rehearsed();
    script([finish('All is well'), finish(), finish()]);
    expect(await stage(root, 'plan')).toMatchObject({ status: 'no_changes', summary: 'All is well' });
    commit(root, { 'tests/add.sh': NEW_TEST });
    expect(await stage(root, 'plan')).toMatchObject({ status: 'failed', reason: 'verify' });
    expect(await stage(root, 'act')).toMatchObject({
      code: 3,
      summary: expect.stringContaining('last planning failed'),
    });
  });

  test('a standing approval takes a small diff from tick to branch, and a large one waits', async (context) => {
    await needSandbox(context);
    const standing = [
      { name: 'small', task: 'task', paths: ['*.sh', 'tests/**'], diff_lines: 2, expires: '2999-01-01' },
    ];
    const { root, script } = rehearsed(
      { policy: 'policy.yaml', publish: 'push' },
      { 'policy.yaml': { approvals: { standing } } },
    );
    const remote = addRemote(root);
    script(WITH_TEST);
    expect((await stage(root, 'run')).status).toBe('planned');
    const waiting = await stage(root, 'run');
    expect(waiting.status).toBe('waiting');
    expect(git(remote, 'branch')).not.toContain('runner');
    script([...FIXING, submitDiff()]);
    await stage(root, 'plan');
    expect(await stage(root, 'run')).toMatchObject({ status: 'succeeded', branch: 'runner/task' });
    expect(git(remote, 'show', 'runner/task:sum.sh')).toBe(FIX.trim());
  });

  test('its first request is under 6 KB', async (context) => {
    await needSandbox(context);
    const { url, requests } = await startModelServer([finish()]);
    const { root } = rehearsed({ model: { provider: 'openai-compatible', name: 'scripted', base_url: url } });
    expect((await stage(root, 'plan')).status).toBe('no_changes');
    expect(requests[0].tools).toEqual(expect.arrayContaining(['edit_file', 'shell_exec', 'submit_plan']));
    expect(Buffer.byteLength(requests[0].text)).toBeLessThan(6000);
  });

  test('edit takes files out of the diff, and voids the checks that ran on the whole', async (context) => {
    await needSandbox(context);
    const { root, script, plan, folder } = rehearsed();
    script(WITH_TEST);
    await stage(root, 'plan');
    expect((await editPaths(root, ['sum.sh', 'tests/ad.sh'])).summary).toContain(
      '"tests/ad.sh": It is not in the diff',
    );
    expect((await editPaths(root, [])).summary).toContain('Nothing would be left');
    const edited = await editPaths(root, ['sum.sh']);
    expect(folder('plan.md')).toMatch(/The diff changed by:.*deleted file.*### Diff: 1 file/s);
    expect(plan()).toMatchObject({ paths: ['sum.sh'], work: { files: ['sum.sh'] } });
    expect(plan().proof).toBeUndefined();
    expect(folder('plan.md')).toContain('have not been run on this diff');
    await stage(root, 'approve', [edited.plan_id]);
    expect((await stage(root, 'act')).changed).toEqual(['sum.sh']);
  });
});

test('with no sandbox, none of the code runs before approval, and the plan says so', async () => {
  const marker = path.join(scratch(), 'ran');
  const { root, script, folder } = rehearsed(...UNSANDBOXED);
  script([...FIXING, write('tests/mark.sh', `touch ${marker}\n`), run('sh check.sh'), submitDiff()]);
  const planned = await stage(root, 'plan');
  expect(planned.denied).toMatchObject([{ subject: 'sh check.sh' }]);
  expect(fs.existsSync(marker)).toBe(false);
  expect(folder('plan.md')).toContain('The checks have not been run, because there is no sandbox');
  await stage(root, 'approve', [planned.plan_id]);
  expect((await stage(root, 'act')).status).toBe('succeeded');
  expect(fs.existsSync(marker)).toBe(true);
});

test('an empty diff is not green after a submitted change or a declined edit', async () => {
  const { root, script } = rehearsed({ verify: [] });
  script([submitDiff(), submitDiff(), submitDiff()]);
  expect(await stage(root, 'plan')).toMatchObject({ reason: 'incomplete', usage: { requests: 3 } });
  script([write('.github/workflows/ci.yml', 'on: push\n'), finish()]);
  expect(await stage(root, 'plan')).toMatchObject({ code: 1, reason: 'blocked' });
  script([write('/tmp/notes.txt', 'x'), submitDiff(), finish()]);
  expect(await stage(root, 'plan')).toMatchObject({ status: 'no_changes', denied: [{ tool_id: 'write_file' }] });
});

test("a diff does not make an act green when the plan's command fails", async () => {
  const { root, script } = rehearsed({ verify: [] });
  script([...FIXING, submitDiff({ commands: ['sh missing.sh'] })], [run('sh missing.sh'), finish()]);
  await planAndApprove(root);
  const summary = expect.stringContaining('sh missing.sh failed');
  expect(await stage(root, 'act')).toMatchObject({ code: 1, reason: 'incomplete', summary });
});

test('act does not overwrite what a person saves while the checks run', async () => {
  const { root, script } = rehearsed(...UNSANDBOXED);
  commit(root, { 'tests/person.sh': `echo mine > ${root}/sum.sh\n` });
  script([...FIXING, submitDiff()]);
  await planAndApprove(root);
  const summary = expect.stringContaining('sum.sh changed while the checks ran');
  expect(await stage(root, 'act')).toMatchObject({ reason: 'stale', summary });
  expect(read(root, 'sum.sh')).toBe('mine\n');
});

test('a failed planning does not hide the diff that can be approved, and retry keeps what it drops', async () => {
  const { root, script, folder } = rehearsed({ verify: [] });
  script([...FIXING, submitDiff()]);
  await stage(root, 'plan');
  script([write('other.txt', 'unfinished\n')]);
  await stage(root, 'plan');
  expect((await runner(root, ['show', 'task.yaml', '--diff'])).stdout).toBe(folder('plan.diff'));
  expect((await runner(root, ['show', 'task.yaml'])).stdout).toContain('The last planning failed');
  script([...FIXING, submitDiff()]);
  await stage(root, 'retry');
  expect(folder('discarded.patch')).toContain('+unfinished');
});

test('a spent rehearsal counts against the raised limit, and the next change is not shown as its revision', async () => {
  const { root, script, plan } = rehearsed({ verify: [], limits: { iterations: 2 } });
  script(FIXING);
  expect((await stage(root, 'plan')).reason).toBe('limit');
  commit(root, { 'task.yaml': read(root, 'task.yaml').replace('"iterations":2', '"iterations":3') });
  script([submitDiff()]);
  const { plan_id } = await stage(root, 'continue');
  expect(plan()).toMatchObject({ paths: ['sum.sh'], planner: { usage: { requests: 3 } } });

  await stage(root, 'approve', [plan_id]);
  await stage(root, 'act');
  commit(root);
  script([write('other.txt', 'more\n'), submitDiff()]);
  await stage(root, 'plan');
  expect([plan().paths, plan().revises]).toEqual([['other.txt'], undefined]);
});

test('a rehearsed answer is shown in the plan, and reaches the result of act', async () => {
  const { root, script, folder } = rehearsed({ output: 'answer.json' }, { 'answer.json': { type: 'number' } });
  script([...FIXING, submitDiff(), call('finish', { summary: 'Add in sum\nIt subtracted.', output: 7 })]);
  await planAndApprove(root);
  expect(folder('plan.md')).toContain('```json\n7\n```');
  expect(await stage(root, 'act')).toMatchObject({ status: 'succeeded', summary: 'Add in sum', output: 7 });
});

test('a policy that forbids rehearsal makes the task invalid', async () => {
  const { root } = rehearsed({ policy: 'strict' });
  expect(await stage(root, 'plan')).toMatchObject({ code: 2, summary: expect.stringContaining('cannot rehearse') });
});
