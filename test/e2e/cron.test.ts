import { expect, test } from 'vitest';
import { call, stage as command, finish, startRunner } from '../support/cli.ts';
import { example, FILES, FIX, hang, PLAN, RUN } from '../support/example.ts';
import { planAndApprove, stage } from '../support/library.ts';
import { addRemote, clone, commit, git, read, repository } from '../support/scratch.ts';

const GIVE_UP = call('finish', { summary: 'No idea', gave_up: true });

/** Ticks once, with exactly these model turns. */
const ticker =
  ({ root, say, requests }) =>
  async (...turns) => {
    const before = requests.length;
    say(...turns);
    const result = await stage(root, 'run');
    expect(requests.length - before, result.summary).toBe(turns.flat().length);
    return result;
  };

test('a week of ticks that publish', async () => {
  const project = await example({ task: { when: '! bash check.sh', publish: 'push' } });
  const { root } = project;
  const remote = addRemote(root);
  const tick = ticker(project);
  const team = clone(remote);
  const land = (files) => {
    git(team, 'pull', '-q');
    commit(team, files);
    git(team, 'push', '-q');
  };

  // Monday: a plan, which waits for free.
  const monday = await tick(PLAN);
  expect(monday.status).toBe('planned');
  expect(await tick()).toMatchObject({ code: 0, status: 'waiting', plan_id: monday.plan_id });
  // Tuesday: closed, and not proposed again.
  await command(root, 'reject', [monday.plan_id, '--close']);
  expect((await tick()).status).toBe('no_changes');
  // Wednesday: the base moves; then it moves under the new plan.
  land({ 'other.txt': 'wednesday\n' });
  expect((await tick(PLAN)).status).toBe('planned');
  land({ 'value.txt': 'still broken\n' });
  const wednesday = await tick(PLAN);
  // Thursday: approved, and act fails. The failure is paid for once.
  await stage(root, 'approve', [wednesday.plan_id]);
  expect((await tick(GIVE_UP)).reason).toBe('incomplete');
  expect(await tick()).toMatchObject({ code: 1, reason: 'incomplete' });
  // Friday: a new base, a new plan, a published result.
  land({ 'other.txt': 'friday\n' });
  await stage(root, 'approve', [(await tick(PLAN)).plan_id]);
  const friday = await tick(FIX, finish());
  expect(friday).toMatchObject({ status: 'succeeded', branch: 'runner/task' });
  expect(git(remote, 'show', 'runner/task:value.txt')).toBe('still fixed');
  // Saturday: it awaits merging, though the base moves.
  land({ 'other.txt': 'saturday\n' });
  expect((await tick()).status).toBe('waiting');
  // Sunday: merged, so there is nothing to do.
  git(team, 'pull', '-q', '--no-rebase', '--no-edit', 'origin', 'runner/task');
  git(team, 'push', '-q');
  expect((await tick()).status).toBe('no_changes');

  expect(read(root, 'value.txt')).toBe('broken\n');
  expect(git(root, 'worktree', 'list').split('\n')).toHaveLength(1);
});

test('ticks that do not publish wait for the result to be committed', async () => {
  const project = await example();
  const tick = ticker(project);
  await stage(project.root, 'approve', [(await tick(PLAN)).plan_id]);
  expect((await tick(FIX, finish())).status).toBe('succeeded');
  expect((await tick()).status).toBe('waiting');
  commit(project.root);
  expect((await tick(finish())).status).toBe('no_changes');
});

test('a failed planning is paid for once, and an outage is tried again', async () => {
  const project = await example();
  const tick = ticker(project);
  expect((await tick({ status: 401 })).reason).toBe('model');
  expect((await tick(GIVE_UP)).reason).toBe('incomplete');
  expect((await tick()).reason).toBe('incomplete');
  commit(project.root, { 'other.txt': 'moved' });
  expect((await tick(PLAN)).status).toBe('planned');
});

test('a failed act that spent no tokens is not resumed, and its report sets the plan against the work', async () => {
  const root = repository({
    ...FILES,
    'task.yaml': { prompt: 'Fix the value.', model: 'replay/script.json', verify: ['bash check.sh'] },
    'script.json': { plan: [PLAN], act: [GIVE_UP] },
  });
  await planAndApprove(root);
  expect(await stage(root, 'run')).toMatchObject({
    reason: 'incomplete',
    usage: { input_tokens: 0, output_tokens: 0 },
  });
  expect(read(root, `${RUN}/report.md`)).toContain('`value.txt`: planned, unchanged');
  const again = await stage(root, 'run');
  expect(again).toMatchObject({ code: 1, summary: expect.stringContaining('Nothing is tried again') });
  expect(again.events.map(({ type }) => type)).not.toContain('model_request');
});

test('an act that an outage kept from starting is resumed', async () => {
  const project = await example();
  const tick = ticker(project);
  await project.approved();
  expect((await tick({ status: 401 })).reason).toBe('model');
  expect((await tick(FIX, finish())).status).toBe('succeeded');
});

test('a precheck that exits above 1 is a failure', async () => {
  expect(await ticker(await example({ task: { when: 'exit 2' } }))()).toMatchObject({ code: 1, status: 'failed' });
});

test('an overlapping tick waits, and the next goes on from a dead one', async () => {
  const project = await example({ task: { publish: 'push' } });
  const { root, say } = project;
  const remote = addRemote(root);
  const tick = ticker(project);
  await stage(root, 'approve', [(await tick(PLAN)).plan_id]);
  const { turn, reached } = hang();
  say(FIX, turn);
  const { child, done } = startRunner(root, ['run', 'task.yaml']);
  await reached;
  expect(await tick()).toMatchObject({ code: 0, status: 'waiting' });
  child.kill('SIGKILL');
  await done;
  expect((await tick(finish())).status).toBe('succeeded');
  expect(git(remote, 'show', 'runner/task:value.txt')).toBe('fixed');
  expect(git(root, 'worktree', 'list').split('\n')).toHaveLength(1);
});
