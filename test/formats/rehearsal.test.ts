/* Run folders of a task that rehearses, as the second release left them. */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { renderPlan } from '../../src/plan/render.ts';
import { needSandbox } from '../sandbox/support.ts';
import { runner, stage } from '../support/cli.ts';
import { json, RUN } from '../support/example.ts';
import { FIX, submitDiff } from '../support/project.ts';
import { clone, read, scratch, writeFiles } from '../support/scratch.ts';
import { REHEARSAL, remoteOf, soonAfter } from './samples.ts';

function checkoutWith(sample) {
  const root = clone(remoteOf(sample, REHEARSAL));
  fs.cpSync(`${REHEARSAL}/${sample}/run`, `${root}/${RUN}`, { recursive: true });
  writeFiles(root, { [`${RUN}/.gitignore`]: '*\n' });
  return root;
}

test('its plan renders as it did, and its diff is shown whole', async () => {
  expect(renderPlan(json(REHEARSAL, 'approved/run/plan.json'))).toBe(read(REHEARSAL, 'approved/run/plan.md'));
  const { stdout } = await runner(checkoutWith('approved'), ['show', 'task.yaml', '--diff'], soonAfter(REHEARSAL));
  expect(stdout).toBe(read(REHEARSAL, 'approved/run/plan.diff'));
});

test('its approved diff is applied with no model, and its trail goes on', async (context) => {
  await needSandbox(context);
  const root = checkoutWith('approved');
  const result = await stage(root, 'act', [], soonAfter(REHEARSAL));
  expect(result, result.summary).toMatchObject({ status: 'succeeded', usage: { requests: 0 } });
  expect(read(root, `${RUN}/changes.patch`)).toBe(read(REHEARSAL, 'approved/run/plan.diff'));
  expect((await runner(root, ['audit', 'verify', result.audit_path])).code).toBe(0);
});

test('its unfinished rehearsal goes on from the saved work', async (context) => {
  await needSandbox(context);
  const root = checkoutWith('unfinished');
  const model = `replay/${scratch({ 'plan.yaml': { plan: Array(3).fill(submitDiff()) } })}/plan.yaml`;
  const result = await stage(root, 'continue', ['--model', model], soonAfter(REHEARSAL));
  expect(result.status, result.summary).toBe('planned');
  expect(read(root, `${RUN}/plan.diff`)).toContain(`+${FIX}`);
});
