import { expect, test } from 'vitest';
import { finish } from '../support/cli.ts';
import { acting, planning, startFlow } from '../support/github-flow.ts';
import { userOf } from '../support/hub.ts';
import { scratch, writeFiles } from '../support/scratch.ts';

const SCHEDULE = { name: 'schedule', payload: {} };

test('a question, a misplaced approval and the first of two leave the plan waiting, and each is answered', async () => {
  const { hub, turns, model, job, said, comment, plan } = await startFlow({
    policy: { approvals: { count: 2, short: true } },
  });
  const id = await plan();
  expect(hub.last(1).body).toMatch(new RegExp(`needs 2 approvals.*/runner approve ${id.slice(0, 8)}\n.*no id`, 's'));

  turns.push(finish(`- Ask @approver.\n- It fixes #1.\n\n/runner approve ${id}`));
  expect(await comment('writer', '/runner ask Is that all?')).toMatchObject({ status: 'succeeded' });
  expect(model.requests[1].text).toMatch(/the current plan.*Fix a.txt.*Is that all/);
  expect(hub.last(1).body).toContain('- Ask `@approver.`\n- It fixes `#1.`\n\n\\/runner approve ID');

  expect(await comment('stranger', 'LGTM /runner approve')).toMatchObject({ status: 'skipped' });
  expect(await comment('approver', 'LGTM /runner approve')).toMatchObject({ reason: 'missing' });
  expect(hub.last(1).body).toMatch(/did not count as an approval/);

  const first = await job(said('approver', '/runner approve'), { succeedsOnPause: true });
  expect(first).toMatchObject({ status: 'waiting' });
  expect(hub.last(1).body).toMatch(/^<!--.*-->\n👍 Thanks, `approver`. This plan has 1 of the 2/);
  turns.push(...acting());
  expect(await comment('colleague', `/runner approve ${id.slice(0, 8)}`)).toMatchObject({ status: 'succeeded' });
});

test('a planning that finds nothing says that it replaces the waiting plan, whose approval is then refused', async () => {
  const { hub, turns, comment, plan } = await startFlow({ task: { verify: [] } });
  const id = await plan();
  turns.push(finish());
  await comment('writer', '/runner plan Is that all?');
  expect(hub.last(1).body).toMatch(/Revision 1 can no longer be approved.*`\/runner ask`/);
  expect(await comment('approver', `/runner approve ${id}`)).toMatchObject({ status: 'not_approved' });
});

test("a request that a task's `when` declined gets a hint", async () => {
  const { hub, comment } = await startFlow({
    task: { when: 'false' },
    files: { '.github/runner/docs.yaml': { prompt: 'Write' } },
  });
  expect(await comment('writer', '/runner plan Mend the manual')).toMatchObject({ status: 'no_changes' });
  expect(hub.last(1).body).toMatch(/went to the task `fix`.*`\/runner plan docs`/);
});

test('a failure shows its diff and its job, and the hint of the next try reaches the model', async () => {
  const { hub, turns, model, comment, plan } = await startFlow();
  const id = await plan();
  turns.push(...acting().slice(0, 2), { status: 400 });
  await comment('approver', `/runner approve ${id}`);
  expect(hub.last(1).body).toMatch(/saved diff.*\+new.*\[The run's log]\(\S+\/runs\/2\)/s);
  turns.push(finish());
  expect(await comment('writer', '/runner continue It is finished already')).toMatchObject({ status: 'succeeded' });
  expect(model.requests.at(-1).text).toContain('It is finished already');
});

test('`retry` finds an approval whose job met an outage', async () => {
  const { hub, turns, comment, plan } = await startFlow();
  const id = await plan();
  hub.faults.push({ on: /^edited/, status: 502 });
  expect(await comment('approver', `/runner approve ${id}`)).toMatchObject({ status: 'failed', reason: 'internal' });
  expect(hub.last(1).body).toContain('`/runner retry` finds it');
  turns.push(...acting());
  expect(await comment('writer', '/runner retry')).toMatchObject({ status: 'succeeded', approved_by: ['approver'] });
});

test('events that arrive together give one plan, and no job fails', async () => {
  const { hub, turns, job } = await startFlow();
  const issue = { number: 1, updated_at: hub.wait(0) };
  const event = (action) => ({ name: 'issues', payload: { action, issue, sender: userOf('writer') } });
  turns.push(...planning());
  const racing = await Promise.all(['opened', 'labeled'].map((action) => job(event(action))));
  const results = [...racing, await job(event('assigned'))];
  const statuses = results.map(({ status }) => status).sort();
  expect(statuses, results.map(({ summary }) => summary).join('\n')).toEqual(['planned', 'waiting', 'waiting']);
  expect(hub.issues[0].comments).toHaveLength(1);
});

test('a job that was slow to start does not plan a second time', async () => {
  const gate = scratch();
  const when = `mkdir ${gate}/slow 2>/dev/null || exit 0; until test -e ${gate}/go; do sleep 0.05; done`;
  const { hub, turns, job } = await startFlow({ task: { when } });
  const event = { name: 'issues', payload: { action: 'opened', issue: { number: 1 }, sender: userOf('writer') } };
  turns.push(...planning());
  const jobs = [job(event), job(event)];
  expect(await Promise.race(jobs)).toMatchObject({ status: 'planned' });
  writeFiles(gate, { go: '' });
  expect((await Promise.all(jobs)).map(({ status }) => status).sort()).toEqual(['planned', 'waiting']);
  expect(hub.issues[0].comments).toHaveLength(1);
});

test("a fleet's plan is not for the repository's own workflow, and the fleet answers who may not approve", async () => {
  const { hub, turns, definition, job, comment } = await startFlow();
  const central = scratch({ 'bump.yaml': definition, 'policy.yaml': { sandbox: 'off' } });
  const tick = () => job(SCHEDULE, { task: `${central}/bump.yaml` });
  turns.push(...planning());
  const { plan_id } = await tick();

  hub.say(2, 'stranger', `/runner approve ${plan_id}`);
  for (const _ of [1, 2]) expect(await tick()).toMatchObject({ status: 'waiting' });
  expect(hub.issues[1].comments.slice(2)).toMatchObject([
    { body: expect.stringMatching(/`stranger` has read access/) },
  ]);

  expect(await comment('approver', `/runner approve ${plan_id}`, 2)).toMatchObject({ status: 'skipped' });
  turns.push(...acting());
  expect(await tick()).toMatchObject({ status: 'succeeded' });
});
