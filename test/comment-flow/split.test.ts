import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { READ_TOKEN } from '../support/github.ts';
import { acting, planning, startFlow } from '../support/github-flow.ts';
import { need } from '../support/programs.ts';
import { git, read, scratch } from '../support/scratch.ts';

async function startSplit(given) {
  const flow = await startFlow(given);
  let runs = 100;

  /** The three jobs of one workflow run. They share nothing but the remote and the folder `dir`. */
  function workflow(event) {
    const dir = scratch();
    const GITHUB_RUN_ID = `${++runs}`;
    return {
      dir,
      claim: () => flow.job(event, { mode: 'claim', env: { GITHUB_RUN_ID } }),
      work: (env) => flow.job(event, { readOnly: true, dir, env: { GITHUB_RUN_ID, GITHUB_TOKEN: READ_TOKEN, ...env } }),
      publish: (env) => flow.job(event, { mode: 'publish', dir, env: { GITHUB_RUN_ID, ...env } }),
    };
  }
  async function all(event) {
    const { claim, work, publish } = workflow(event);
    expect(await claim()).toMatchObject({ status: 'succeeded' });
    await work();
    return publish();
  }
  return { ...flow, workflow, all };
}

test('the job with the model plans and acts with a token that cannot write', async () => {
  const { hub, remote, turns, said, workflow, all } = await startSplit({ http: true });
  turns.push(...planning(), ...planning());
  const first = await all(said('writer', '/runner plan'));
  const { status, plan_id } = await all(said('approver', `/runner reject ${first.plan_id} Again`));
  expect(status).toBe('planned');
  expect(hub.last(1).body).toContain(`/runner approve ${plan_id}`);

  const approving = said('approver', `/runner approve ${plan_id}`);
  const { claim, work, publish } = workflow(approving);
  expect(await work()).toMatchObject({ reason: 'used' });
  expect(await claim()).toMatchObject({ status: 'succeeded' });
  expect(await workflow(approving).claim()).toMatchObject({ reason: 'used' });
  expect(await work({ GITHUB_RUN_ATTEMPT: '2' })).toMatchObject({ reason: 'used' });
  turns.push(...acting());
  expect(await work()).toMatchObject({ status: 'succeeded', changed: ['a.txt'] });

  hub.faults.push({ on: /POST .*pulls/, status: 502 });
  expect(await publish()).toMatchObject({ reason: 'publish' });
  expect(await publish({ GITHUB_RUN_ATTEMPT: '2' })).toMatchObject({ status: 'succeeded', usage: { requests: 0 } });
  expect(git(remote, 'show', 'runner/fix-1:a.txt')).toBe('new');
  expect(await workflow(approving).claim()).toMatchObject({ reason: 'used' });
});

test('a failed act is reported by the publish job, and goes on in a later run', async () => {
  const { hub, turns, said, plan, workflow, all } = await startSplit();
  const id = await plan();
  turns.push(...acting().slice(0, 2), { status: 400 });
  expect(await all(said('approver', `/runner approve ${id}`))).toMatchObject({ reason: 'model' });
  expect(hub.last(1).body).toContain('`/runner continue`');

  // The middle job dies and leaves nothing.
  const { claim, publish } = workflow(said('writer', '/runner continue'));
  await claim();
  expect(await publish()).toMatchObject({ status: 'failed', summary: expect.stringContaining('left no result') });

  turns.push(acting().at(-1));
  expect(await all(said('writer', '/runner continue'))).toMatchObject({ status: 'succeeded', changed: ['a.txt'] });
});

test('what the middle job hands over is not trusted', async () => {
  const { hub, turns, said, plan, workflow } = await startSplit();
  const { dir, claim, work, publish } = workflow(said('approver', `/runner approve ${await plan()}`));
  turns.push(...acting());
  await claim();
  await work();
  const handover = JSON.parse(read(dir, 'handover.json'));
  handover.state.revisions[0].paths.push('**');
  fs.writeFileSync(path.join(dir, 'handover.json'), JSON.stringify(handover));
  expect(await publish()).toMatchObject({ reason: 'tampered' });
  expect(hub.issues).toHaveLength(1);
});

test('the content of a file in Git LFS gets from the read-only job to the remote', async (context) => {
  need(context, 'git-lfs');
  const { remote, turns, said, plan, workflow } = await startSplit({
    files: { '.gitattributes': '*.dat filter=lfs\n' },
  });
  const HOME = scratch({ '.gitconfig': '[filter "lfs"]\nprocess = git-lfs filter-process\nrequired = true\n' });
  const id = await plan(1, { paths: ['a.txt', 'model.dat'] });
  turns.push(acting('weights', 'model.dat')[1], ...acting());
  const { claim, work, publish } = workflow(said('approver', `/runner approve ${id}`));
  await claim();
  await work({ HOME });
  expect(await publish()).toMatchObject({ status: 'succeeded' });
  const [, oid] = /sha256:(\w+)/.exec(git(remote, 'show', 'runner/fix-1:model.dat'));
  expect(read(remote, `lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`)).toBe('weights');
});

test('work that the remote refuses as too large ends the claim, and the thread is told', async () => {
  const { hub, remote, turns, said, plan, all } = await startSplit();
  const id = await plan();
  git(remote, 'config', 'receive.maxInputSize', '20000');
  turns.push(...acting(`new\n${Array.from({ length: 20_000 }, (_, n) => n).join('\n')}`));
  expect(await all(said('approver', `/runner approve ${id}`))).toMatchObject({ status: 'failed', reason: 'limit' });
  expect(hub.last(1).body).toContain('too large');
  const state = JSON.parse(git(remote, 'show', `${git(remote, 'rev-list', '--glob=refs/runner')}:state.json`));
  expect([state.phase, state.lease, state.spent.requests]).toEqual(['stopped', undefined, 3]);
});
