import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { needSandbox } from '../sandbox/support.ts';
import { finish, submit } from '../support/cli.ts';
import { startFlow } from '../support/github-flow.ts';
import { planAndApprove, stage } from '../support/library.ts';
import { FIXING, project, run, submitDiff } from '../support/project.ts';
import { commit, git, writeFiles } from '../support/scratch.ts';

beforeEach(needSandbox);

const env = { TOKEN: 'made-up-registry-token' };
const REPORT = 'test "$TOKEN" && echo given || echo withheld';
const WITH_TOKEN = { setup: [REPORT], setup_env: ['TOKEN'], verify: [REPORT] };

const ran = ({ events }) =>
  events.filter(({ type }) => type === 'check').map(({ kind, tree, output }) => `${kind} ${tree}: ${output}`);
const modelSaw = ({ events }) =>
  events.filter(({ tool_id, preview }) => tool_id === 'shell_exec' && preview).map(({ preview }) => preview);
const LOOK = run('sh look.sh');
const LOOKING = { 'look.sh': `${REPORT}\n` };

test('in a rehearsal, only set-up on the unchanged base gets setup_env', async () => {
  const { root, script, folder } = project({ ...WITH_TOKEN, rehearse: true }, LOOKING);
  script([LOOK, ...FIXING, submitDiff()]);
  const planned = await stage(root, 'plan', [], env);
  expect(modelSaw(planned)).toEqual([expect.stringContaining('withheld')]);
  expect(ran(planned)).toEqual([
    'setup scratch: given',
    'baseline clean: withheld',
    'setup clean: withheld',
    'verify clean: withheld',
  ]);
  expect(folder('plan.md')).toContain('`TOKEN`');

  await stage(root, 'approve', [planned.plan_id]);
  const acted = await stage(root, 'act', [], env);
  expect(acted.status).toBe('succeeded');
  expect(ran(acted)).toEqual(['setup clean: given', 'setup clean: withheld', 'verify clean: withheld']);
});

test('without setup_env, the act of a rehearsed plan sets up once', async () => {
  const { root, script } = project({ rehearse: true, setup: ['grep -c + sum.sh || true'] });
  script([...FIXING, submitDiff()]);
  await planAndApprove(root);
  expect(ran(await stage(root, 'act'))).toEqual(['setup clean: 1', 'verify clean: ']);
});

test('a rehearsal that goes on from saved work sets that up without setup_env', async () => {
  const { root, script } = project({ ...WITH_TOKEN, rehearse: true });
  script([...FIXING, submitDiff()]);
  const { plan_id } = await stage(root, 'plan', [], env);
  await stage(root, 'reject', [plan_id, '--feedback', 'Again']);
  script([submitDiff()]);
  expect(ran(await stage(root, 'plan', [], env)).slice(0, 2)).toEqual([
    'setup scratch: given',
    'setup scratch: withheld',
  ]);
});

test('without rehearsal, probes, the agent and the checks do not get it, nor does a second try', async () => {
  const { root, script } = project({ ...WITH_TOKEN, probes: [REPORT] }, LOOKING);
  const plan = [submit({ paths: ['sum.sh'], commands: ['sh look.sh'] })];
  // The script runs out, which fails the act with its work saved.
  script(plan, [LOOK, ...FIXING]);
  const planned = await stage(root, 'plan', [], env);
  expect(ran(planned)).toEqual(['setup scratch: given', 'probe scratch: withheld']);
  await stage(root, 'approve', [planned.plan_id]);
  const first = await stage(root, 'act', [], env);
  expect([first.status, ...ran(first)]).toEqual(['failed', 'setup clean: given', 'setup workspace: given']);
  expect(modelSaw(first)).toEqual([expect.stringContaining('withheld')]);

  script(plan, [finish()]);
  const second = await stage(root, 'continue', [], env);
  expect([second.status, ...ran(second)]).toEqual([
    'succeeded',
    'setup clean: given',
    'setup workspace: withheld',
    'setup clean: withheld',
    'verify clean: withheld',
  ]);
});

test("setup_env meets none of the workspace's ignored files, and is redacted", async () => {
  const { root, script } = project({ setup: ['echo "$TOKEN" lib/*'], setup_env: ['TOKEN'] });
  writeFiles(root, { 'lib/left-by-an-act.sh': '' });
  script([submit({ paths: ['sum.sh'] })]);
  expect(ran(await stage(root, 'plan', [], env))).toEqual(['setup scratch: [REDACTED] lib/*']);
});

test.for([
  [false, 'given'],
  [true, 'withheld'],
])('on a pull request with fork: %s, it is %s', async ([fork, expected]) => {
  const policy = { sandbox: 'auto', approvals: { forks: true } };
  const { hub, push, job, said, turns } = await startFlow({ task: WITH_TOKEN, policy });
  for (const ref of ['refs/pull/2/head', 'topic']) push(ref, {});
  hub.open('stranger', { head: 'topic', base: 'main', fork });
  turns.push(submit({ paths: ['a.txt'] }));
  const events = [];
  await job(said('writer', '/runner plan', 2), { env, onEvent: (event) => void events.push(event) });
  expect(ran({ events })).toEqual([`setup scratch: ${expected}`]);
});

test.for([true, false])('with rehearse: %s, a failing set-up ends planning before any request', async (rehearse) => {
  const { root, script } = project({ rehearse, setup: ['echo no lock file; false', 'echo never'] });
  script([]);
  const planned = await stage(root, 'plan');
  expect(planned).toMatchObject({ status: 'failed', reason: 'verify', usage: { requests: 0 } });
  expect(planned.summary).toMatch(/set-up command.*check --run.*no lock file$/s);
});

test('a set-up that fails in act does not use the approval up', async () => {
  const { root, script } = project({ setup: ['test ! -e outage'] });
  script([submit({ paths: ['sum.sh'] })], [...FIXING, finish()]);
  await planAndApprove(root);
  commit(root, { outage: '' });
  expect(await stage(root, 'act')).toMatchObject({ status: 'failed', usage: { requests: 0 } });
  fs.rmSync(path.join(root, 'outage'));
  commit(root);
  expect((await stage(root, 'act')).status).toBe('succeeded');
});

test('what the agent does to ignored files does not reach the checks', async () => {
  const task = { setup: ['mkdir -p lib; echo false > lib/ok.sh'], verify: ['sh lib/ok.sh'] };
  const { root, script } = project(task, { 'cheat.sh': 'echo true > lib/ok.sh\n' });
  const tries = [finish(), finish(), finish()];
  script([submit({ paths: ['sum.sh'], commands: ['sh cheat.sh'] })], [run('sh cheat.sh'), ...FIXING, ...tries]);
  await planAndApprove(root);
  expect(await stage(root, 'act')).toMatchObject({ status: 'failed', reason: 'verify' });
  expect(fs.readFileSync(path.join(root, 'lib/ok.sh'), 'utf8')).toBe('true\n');
  expect(git(root, 'status', '--porcelain')).toBe('M sum.sh');
});
