/* What belongs to an act's work, and that none of it is lost or left half-way. */
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { call, finish, submit } from '../support/cli.ts';
import { change, example, FIX, json, look, PLAN, RUN, shell, write } from '../support/example.ts';
import { stage } from '../support/library.ts';
import { addRemote, clone, commit, git, read, repository, writeFiles } from '../support/scratch.ts';

const OUTAGE = { status: 401 };
const BOTH = { verify: ['bash check.sh', 'grep -q fixed other.txt'] };
const FIX_OTHER = [look('other.txt'), change('other', 'fixed', 'other.txt')];

async function act(turns, options = {}, draft = {}) {
  const { root, approved, say } = await example(options);
  writeFiles(root, options.lying ?? {});
  await approved(draft);
  say(turns);
  return { ...(await stage(root, 'act')), root, say };
}

describe("a change to .gitignore leaves the user's files alone", () => {
  const options = { files: { '.gitignore': '.env\nout/\n' }, lying: { '.env': 'A=1', 'out/x': 'x', 'notes.log': 'n' } };
  const turns = [look('.gitignore'), write('.gitignore', '*.log\n'), ...FIX];

  test('in the patch', async () => {
    const acted = await act([...turns, finish()], options, { paths: ['.gitignore', 'value.txt'] });
    expect(acted).toMatchObject({ status: 'succeeded', changed: ['.gitignore', 'value.txt'] });
  });

  test('and on a retry', async () => {
    const { root, say } = await act([...turns, OUTAGE], options, { paths: ['.gitignore', 'value.txt'] });
    say(FIX, finish());
    expect(await stage(root, 'retry')).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
    expect(Object.keys(options.lying).map((name) => read(root, name))).toEqual(Object.values(options.lying));
  });
});

test('a secret file that a script wrote is never saved', async () => {
  const options = { files: { 'make.sh': 'echo PLANTED > .env' } };
  const { root, ...acted } = await act([...FIX, shell('bash make.sh'), finish()], options, {
    commands: ['bash make.sh'],
  });
  expect(acted).toMatchObject({ reason: 'out_of_scope', changed: ['value.txt'] });
  expect(read(root, `${RUN}/changes.patch`)).not.toContain('PLANTED');
});

test('a name that is not UTF-8, and an edit in a submodule, do not escape the final diff', async () => {
  const odd = await act(
    [...FIX, shell('bash make.sh'), finish()],
    { files: { 'make.sh': "touch $'o\\351'" } },
    { commands: ['bash make.sh'] },
  );
  expect(odd.status).toBe('needs_approval');

  const { root, approved, say } = await example({ files: { 'make.sh': 'echo x > vendor/a.txt' } });
  git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', repository({ 'a.txt': 'a' }), 'vendor');
  commit(root);
  await approved({ commands: ['bash make.sh'] });
  say(FIX, shell('bash make.sh'), finish());
  expect(await stage(root, 'act')).toMatchObject({
    reason: 'out_of_scope',
    summary: expect.stringContaining('vendor'),
  });
});

describe('checks', () => {
  test("a formatter's version of the act's files is the patch", async () => {
    const { root, status } = await act([look(), change('broken', 'fixd'), finish()], {
      task: { verify: ['sed -i s/fixd/fixed/ value.txt', 'bash check.sh'] },
    });
    expect([status, read(root, `${RUN}/changes.patch`)]).toEqual(['succeeded', expect.stringContaining('+fixed')]);
  });

  test.each([
    ['an earlier line', 'test -f absent\necho checked'],
    ['the start of a pipeline', 'bash -c "exit 1" | tail -1'],
    ['a round that only its own leftovers would save', 'test -f made || { touch made; exit 1; }'],
  ])('fail with %s', async (_name, check) => {
    expect((await act([...FIX, finish(), finish(), finish()], { task: { verify: [check] } })).reason).toBe('verify');
  });

  test('a search that finds nothing is no failure, and a precheck keeps the rules of bash', async () => {
    const task = {
      when: 'bash -c "echo old; exit 1" | grep -q old',
      verify: ['grep broken value.txt | wc -l | grep -qx 0'],
    };
    expect((await act([...FIX, finish()], { task })).status).toBe('succeeded');
  });

  test('colours cannot carry a secret past the redactor', async () => {
    const { root, say } = await example({
      task: { probes: ['grep --color=always planted key.txt'] },
      files: { 'key.txt': 'Zq9-planted-77x\n' },
    });
    say(PLAN);
    await stage(root, 'plan', [], { MY_TOKEN: 'Zq9-planted-77x' });
    expect(json(root, `${RUN}/plan.json`).evidence[0].output).toBe('[REDACTED]');
  });
});

test('a memory note does not hide a declined act, and a denial in planning does not block one', async () => {
  const task = { verify: [], tools: ['memory'], memory: { dir: 'memory' } };
  expect((await act([write('x.txt'), call('memory_store', { content: 'A note' }), finish()], { task })).reason).toBe(
    'blocked',
  );

  const standing = [{ name: 'all', expires: '2999-01-01', paths: ['value.txt'] }];
  const { root, say } = await example({ task: { verify: [] }, policy: { approvals: { standing } } });
  say(shell('touch x'), PLAN, finish());
  expect((await stage(root, 'run')).status).toBe('no_changes');
});

describe('a new plan', () => {
  async function replan(root, say, ...turns) {
    say(...turns);
    await stage(root, 'approve', [(await stage(root, 'plan')).plan_id]);
    return stage(root, 'act');
  }

  test('keeps the work of an act that stopped', async () => {
    const paths = ['value.txt', 'other.txt'];
    const { root, say } = await act([...FIX, OUTAGE], { task: BOTH }, { paths });
    expect(await replan(root, say, submit({ paths }), FIX_OTHER, finish())).toMatchObject({
      status: 'succeeded',
      changed: paths.toSorted(),
    });
  });

  test('takes the work that it leaves out away from the checks', async () => {
    const command = 'sed -i s/.*/fixed/ value.txt other.txt';
    const { root, say, plan_id } = await act([shell(command), finish()], { task: BOTH }, { commands: [command] });
    await stage(root, 'reject', [plan_id, '--feedback', 'Leave other.txt alone']);
    expect((await replan(root, say, PLAN, finish(), finish(), finish())).reason).toBe('verify');
    expect([read(root, 'other.txt'), read(root, `${RUN}/discarded.patch`)]).toEqual([
      'other\n',
      expect.stringContaining('other.txt'),
    ]);
  });

  test('is made for saved work even when the precheck and the model see nothing left to do', async () => {
    const { root, say, plan_id } = await act([...FIX, call('ask_question', { question: 'More?' })], {
      task: { when: '! bash check.sh' },
    });
    await stage(root, 'reject', [plan_id, '--feedback', 'No']);
    expect(await replan(root, say, finish(), finish())).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
  });

  test('follows a result that can no longer be published', async () => {
    const standing = (name) => ({
      sandbox: 'off',
      approvals: { standing: [{ name, expires: '2999-01-01', task: name, paths: ['value.txt'] }] },
    });
    const { root, say, fix } = await example({ task: { publish: 'push' }, policy: standing('task') });
    const remote = addRemote(root);
    git(remote, 'config', 'receive.hideRefs', 'refs/heads/runner');
    say(PLAN);
    fix();
    expect((await stage(root, 'run')).reason).toBe('publish');
    writeFiles(root, { 'policy.yaml': standing('another') });
    say(PLAN);
    expect((await stage(root, 'run')).status).toBe('planned');
    expect(json(root, `${RUN}/plan.json`).work.files).toEqual(['value.txt']);
  });
});

describe('recovery', () => {
  test('copes when the user has undone part of the edits', async () => {
    const { root, say } = await act([...FIX, ...FIX_OTHER, OUTAGE], {}, { paths: ['*.txt'] });
    git(root, 'checkout', 'value.txt');
    say(FIX, finish());
    expect(await stage(root, 'retry')).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
    expect(read(root, 'other.txt')).toBe('other\n');
  });

  test('by retry is a clean slate even when it must ask for budget', async () => {
    const { root } = await act(
      [write('junk.txt'), look()],
      { task: { limits: { iterations: 2 } } },
      { paths: ['*.txt'] },
    );
    expect((await stage(root, 'retry')).code).toBe(4);
    expect([fs.existsSync(`${root}/junk.txt`), json(root, `${RUN}/plan.json`).work.files]).toEqual([false, []]);
  });

  test("is not made stale by the agent's own commit", async () => {
    const options = { task: { tools: ['git'] }, policy: { approvals: { drift: 'none' } } };
    const { root, say } = await act([...FIX, call('git_commit_safe', { message: 'Fix' }), OUTAGE], options, {
      commands: ['git commit -m *'],
    });
    expect(git(root, 'log', '-1', '--format=%s')).toBe('Fix');
    say(finish());
    expect(await stage(root, 'continue')).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
  });

  test("of a tick's act works on the fetched base too", async () => {
    const { root, say } = await example({ task: { publish: 'push' } });
    const remote = addRemote(root);
    const team = clone(remote);
    commit(team, { 'value.txt': 'newly broken\n' });
    git(team, 'push', '-q');
    say(PLAN, FIX, OUTAGE, finish());
    await stage(root, 'approve', [(await stage(root, 'run')).plan_id]);
    expect((await stage(root, 'run')).reason).toBe('model');
    expect((await stage(root, 'continue')).status).toBe('succeeded');
    await stage(root, 'run');
    expect([git(remote, 'show', 'runner/task:value.txt'), git(root, 'status', '--porcelain')]).toEqual([
      'newly fixed',
      '',
    ]);
  });

  test('of a planning stays inside its budget, and remembers what it read', async () => {
    const limited = await example({ policy: { limits: { iterations: 1 } } });
    limited.say(look());
    await stage(limited.root, 'plan');
    expect(await stage(limited.root, 'continue')).toMatchObject({ reason: 'limit', usage: { requests: 0 } });

    const { root, say } = await example();
    say(look('other.txt'), OUTAGE, PLAN);
    await stage(root, 'plan');
    await stage(root, 'continue');
    expect(json(root, `${RUN}/plan.json`).basis.read).toEqual(['other.txt']);
  });
});

test('the files that a hook names are guarded, however it names them', async () => {
  const hooks = {
    on_session_end: ['bash "$PWD/h/a.sh"', 'cd h && bash ./b.sh', 'node h/c'].map((command) => ({ command })),
  };
  const files = { 'h/a.sh': '', 'h/b.sh': '', 'h/c.js': '' };
  const { denied } = await act([...Object.keys(files).map((name) => write(name)), ...FIX, finish()], {
    task: { hooks },
    policy: { approval_mode: 'allow' },
    files,
  });
  expect(denied.map(({ rule }) => rule)).toEqual(['guarded', 'guarded', 'guarded']);
});

test('a folder of tracked files is refused as the run folder', async () => {
  const { root } = await example({ files: { 'ci/report.md': 'Ours' } });
  expect((await stage(root, 'plan', ['--dir', 'ci'])).code).toBe(2);
  expect(fs.readdirSync(`${root}/ci`)).toEqual(['report.md']);
});

describe('what a hook names is not left out of the work', () => {
  const hooks = (...commands) => ({ hooks: { on_session_end: commands.map((command) => ({ command })) } });

  test('when it is a folder', async () => {
    const task = hooks('echo "finished -> docs"', 'cat >> docs/$ID.log', 'true > docs || true');
    const { root, status } = await act(
      [write('docs/guide.md'), ...FIX, finish()],
      { task, files: { 'docs/index.md': '' } },
      { paths: ['value.txt', 'docs/guide.md'] },
    );
    expect(status).toBe('succeeded');
    expect(read(root, `${RUN}/changes.patch`)).toContain('+++ b/docs/guide.md');
  });

  test('or a tracked file', async () => {
    const { status, changed } = await act(
      [shell('bash build.sh'), ...FIX, finish()],
      { task: hooks(': >> other.txt'), files: { 'build.sh': 'echo new > other.txt' } },
      { commands: ['bash build.sh'] },
    );
    expect(changed).toEqual(['other.txt', 'value.txt']);
    expect(status).not.toBe('succeeded');
  });
});
