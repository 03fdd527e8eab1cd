import { expect, test } from 'vitest';
import { CAPS } from '../../src/plan/draft.ts';
import { runner, submit } from '../support/cli.ts';
import { stage } from '../support/library.ts';
import { project } from '../support/project.ts';
import { commit, read } from '../support/scratch.ts';

test('a tick that only waits runs neither set-up nor the precheck', async () => {
  const { root, script } = project({ when: 'true', setup: ['true'] });
  script([submit({ paths: ['sum.sh'] })]);
  expect((await stage(root, 'run')).status).toBe('planned');
  const waiting = await stage(root, 'run');
  expect(waiting.status).toBe('waiting');
  expect(waiting.events.filter(({ type }) => type === 'check')).toEqual([]);
});

test("a second task file of the same name is refused, and leaves the first one's plan alone", async () => {
  const { root, script, plan } = project();
  commit(root, { 'pkg/task.yaml': read(root, 'task.yaml').replace('Fix sum', 'Fix another') });
  script([submit({ paths: ['sum.sh'] })]);
  const { plan_id } = await stage(root, 'plan');
  const { code, result } = await runner(root, ['plan', 'pkg/task.yaml', '--json']);
  expect(code).toBe(2);
  expect(result.summary).toMatch(/name/);
  expect(plan().id).toBe(plan_id);
});

test('a plan that is too long for a comment goes back to the model', async () => {
  const { root, script, plan } = project();
  const steps = Array.from({ length: CAPS.steps }, () => '<'.repeat(CAPS.step));
  script([submit({ paths: ['sum.sh'], steps, findings: '<'.repeat(CAPS.findings) }), submit({ paths: ['folder/**'] })]);
  const planned = await stage(root, 'plan');
  expect(planned).toMatchObject({ status: 'planned', usage: { requests: 2 } });
  expect(planned.events.filter((event) => event.type === 'tool_result').map(({ ok }) => ok)).toEqual([true, true]);
  expect(plan().paths).toEqual(['folder/**']);
});
