/* Each example's jobs do their work with no more than the permissions that the example gives them. */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { EXAMPLES } from '../support/act.ts';
import { finish } from '../support/cli.ts';
import { acting, planning, rehearsing, startFlow } from '../support/github-flow.ts';
import { userOf } from '../support/hub.ts';
import { read, scratch } from '../support/scratch.ts';

/** Of `example:job`. An App's token, where a step makes one, takes the place of the job's. */
function permissionsOf(name) {
  const [example, id] = name.split(':');
  const { permissions, jobs } = parse(read(EXAMPLES, `${example}.yml`));
  const app = jobs[id].steps.find(({ id }) => id === 'token')?.with;
  const scopes = Object.entries(app ?? {}).filter(([input]) => input.startsWith('permission-'));
  if (app) return Object.fromEntries(scopes.map(([input, level]) => [input.replace('permission-', ''), level]));
  return jobs[id].permissions ?? permissions;
}

const opened = { name: 'issues', payload: { action: 'opened', issue: { number: 1 }, sender: userOf('writer') } };
const SUCCEEDED = { status: 'succeeded' };

/** A scenario gets one function for each list of jobs, which runs a job with the permissions that they all have. */
const SCENARIOS = [
  {
    jobs: [['issue-to-pull-request:runner', 'attest:runner', 'own-agent:runner', 'label-to-pull-request:docs']],
    async play({ turns, said }, job) {
      turns.push(...planning(), ...acting());
      const { plan_id } = await job(opened);
      expect(await job(said('approver', `/runner approve ${plan_id}`))).toMatchObject(SUCCEEDED);
    },
  },
  {
    jobs: [['review:runner', 'fix-failing-ci:fix']],
    async play({ hub, turns, model, said, reviewed, push }, job) {
      const head_sha = push('feature', { 'c.txt': '1' });
      hub.open('writer', { head: 'feature', base: 'main' });
      hub.runs.push({ id: 9, head_sha, jobs: [{ name: 'test', failedStep: 'npm test', log: 'It broke' }] });
      turns.push(...planning(), ...acting());
      const { plan_id } = await job(reviewed(2, hub.annotate(2, 'writer', '/runner plan', { path: 'a.txt' })));
      expect(model.requests[0].text).toContain('It broke');
      expect(await job(said('approver', `/runner approve ${plan_id}`, 2))).toMatchObject(SUCCEEDED);
      expect(hub.issues[1].inline).toHaveLength(2);
    },
  },
  {
    jobs: [['nightly-upgrade:upgrade', 'fleet:run']],
    async play({ hub, turns }, job) {
      const tick = () => job({ name: 'schedule', payload: {} });
      turns.push(...planning(), ...acting());
      const { plan_id } = await tick();
      hub.say(2, 'approver', `/runner approve ${plan_id}`);
      expect(await tick()).toMatchObject(SUCCEEDED);
    },
  },
  {
    jobs: [['label-issue:label']],
    task: { verify: [], publish: 'none' },
    async play({ turns }, job) {
      turns.push(finish());
      expect(await job(opened)).toMatchObject({ status: 'no_changes' });
    },
  },
  {
    jobs: [['split:claim'], ['split:work'], ['split:publish']],
    task: { rehearse: true },
    async play({ hub, turns, definition, said, push }, claim, work, publish) {
      async function workflow(GITHUB_RUN_ID, body, key = {}) {
        const [event, dir, env] = [said('approver', body), scratch(), { GITHUB_RUN_ID }];
        await claim(event, { mode: 'claim', env });
        await work(event, { readOnly: true, dir, env: { ...env, ...key } });
        return publish(event, { mode: 'publish', dir, env });
      }
      const model = { ...definition.model, api_key_env: 'MODEL_KEY' };
      push('main', { '.github/runner/fix.yaml': { ...definition, model } });
      const key = { MODEL_KEY: 'made-up-model-key' };
      turns.push(finish('Because.'), ...rehearsing());
      await workflow('101', '/runner ask Why?', key);
      expect(hub.last(1).body).toContain('Because.');
      const { plan_id } = await workflow('102', '/runner plan', key);
      // The job that acts has no key.
      expect(await workflow('103', `/runner approve ${plan_id}`)).toMatchObject(SUCCEEDED);
    },
  },
  {
    jobs: [['environment:plan'], ['environment:act'], ['environment:publish']],
    task: { rehearse: true },
    async play({ hub, turns }, plan, act, publish) {
      const event = { name: 'workflow_dispatch', payload: { inputs: { request: 'Go' }, sender: userOf('writer') } };
      const dir = scratch();
      turns.push(...rehearsing());
      const { plan_id } = await plan(event, { mode: 'plan', dir });
      hub.reviews.push(['approver', 'approved']);
      await act(event, { mode: 'act', dir, approvedPlan: plan_id });
      expect(await publish(event, { mode: 'publish', dir })).toMatchObject(SUCCEEDED);
    },
  },
];

test.each(SCENARIOS.map((one) => [one.jobs.join(), one]))('%s', async (_, { jobs, task, play }) => {
  const flow = await startFlow({ http: true, task });
  const runners = jobs.map((names) => {
    const [first, ...others] = names.map(permissionsOf);
    const shared = Object.entries(first).filter(([scope, level]) => others.every((one) => one[scope] === level));
    const GITHUB_TOKEN = flow.hub.tokenWith(Object.fromEntries(shared));
    return (event, options = {}) => flow.job(event, { ...options, env: { ...options.env, GITHUB_TOKEN } });
  });
  await play(flow, ...runners);
  expect(flow.hub.forbidden).toEqual([]);
});

test('every example is in a scenario', () => {
  const played = SCENARIOS.flatMap(({ jobs }) => jobs.flat()).map((name) => name.replace(/:.*/, '.yml'));
  expect(new Set(played)).toEqual(new Set(fs.readdirSync(EXAMPLES).filter((name) => name.endsWith('.yml'))));
});
