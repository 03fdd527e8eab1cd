import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DIST, finish, startRunner } from '../support/cli.ts';
import { example, hang, PLAN } from '../support/example.ts';
import { commit, scratch } from '../support/scratch.ts';

const DAY = 86_400_000;
const STEPS = [
  'plan',
  'approve',
  'approve',
  'approve',
  'approve old',
  'reject',
  'edit',
  'commit',
  'commit relevant',
  'expire',
  'kill',
  'act',
  'act',
  'act',
];

/** Each way to lose an approval, which a few random sequences may miss. */
const EXAMPLES = [
  'act, approve, commit, act, act, plan, approve old, act, approve, kill, act',
  'approve, edit, act, approve, reject, act, plan, approve, commit relevant, act, plan, approve, act',
  'approve, expire, act, approve, act, plan, approve, act',
];

test('in any sequence, act calls the model exactly when its plan is current, approved, fresh, unexpired and unused', async () => {
  const runner = await import(path.join(DIST, 'index.js'));
  const seen = { ran: 0, refused: 0 };

  async function play(steps) {
    const { root, say, requests } = await example({ task: { verify: [] } });
    const ids = [];
    let days = 0;
    let plan = {};
    const options = { task: 'task.yaml', cwd: root, now: () => Date.now() + days * DAY };
    const sealed = ({ status, plan_id }) => {
      if (status !== 'planned') return;
      ids.push(plan_id);
      plan = {};
    };

    for (const [index, step] of ['plan', ...steps].entries()) {
      const may = plan.approved && !plan.rejected && !plan.stale && !plan.expired && !plan.used;
      if (step === 'plan') {
        say(PLAN);
        sealed(await runner.plan(options));
      } else if (step === 'edit') {
        sealed(await runner.edit({ ...options, from: `${scratch({ 'to.yaml': `summary: Edit ${index}` })}/to.yaml` }));
      } else if (step.startsWith('approve')) {
        await runner.approve({ ...options, id: (step === 'approve' ? ids.at(-1) : ids.at(-2)) ?? 'none' });
        plan.approved ||= step === 'approve';
      } else if (step === 'reject') {
        await runner.reject({ ...options, id: ids.at(-1) });
        plan.rejected = true;
      } else if (step.startsWith('commit')) {
        commit(root, { [step === 'commit' ? 'other.txt' : 'value.txt']: `${index}` });
        plan.stale ||= step !== 'commit';
      } else if (step === 'expire') {
        days += 8;
        plan.expired = true;
      } else if (step === 'kill' && may) {
        const { turn, reached } = hang();
        say(turn);
        const { child, done } = startRunner(root, ['act', 'task.yaml']);
        await reached;
        child.kill('SIGKILL');
        await done;
        plan.used = fs.existsSync(`${root}/.runner/task/attempt.json`);
      } else {
        const before = requests.length;
        if (may) say(finish());
        const { status, plan_id } = await runner.act(options);
        expect([status, requests.length - before]).toEqual(may ? ['no_changes', 1] : ['not_approved', 0]);
        if (may) expect(plan_id).toBe(ids.at(-1));
        plan.used ||= may;
        seen[may ? 'ran' : 'refused']++;
      }
    }
  }

  const sequences = fc.array(fc.constantFrom(...STEPS), { minLength: 10, maxLength: 14 });
  // The count includes the examples.
  const how = { seed: 2, numRuns: 8, examples: EXAMPLES.map((steps) => [steps.split(', ')]), endOnFailure: true };
  await fc.assert(fc.asyncProperty(sequences, play), how);
  expect(Math.min(seen.ran, seen.refused)).toBeGreaterThan(3);
});
