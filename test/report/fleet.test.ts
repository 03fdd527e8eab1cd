import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openTrail } from '../../src/audit/trail.ts';
import { renderFleet } from '../../src/report/fleet.ts';
import { scratch } from '../support/scratch.ts';
import { HOSTILE, PLAN_ID, sample, USAGE } from './sample.ts';

const result = (fields = {}) => ({ ...sample().result, ...fields });

const fleet = () =>
  scratch({
    'api/.runner/fix/result.json': result(),
    'web/result.json': result({ status: 'failed', reason: 'verify', usage: { ...USAGE, cost_usd: null } }),
    'killed/audit.jsonl': '',
    'torn/result.json': '{"version":',
    'newer/result.json': result({ version: 2 }),
    'api/node_modules/package/result.json': '{}',
  });

const json = async (...dirs) => JSON.parse(await renderFleet(dirs, 'json'));

test('finds run folders at any modest depth, and drops none that it cannot read', async () => {
  const root = fleet();
  const { version, runs, totals } = await json(root);
  expect(version).toBe(1);
  expect(runs.map((run) => [path.relative(root, run.dir), run.status, run.cost_usd])).toEqual([
    ['api/.runner/fix', 'succeeded', 0.0412],
    ['killed', 'unreadable', null],
    ['newer', 'unreadable', null],
    ['torn', 'unreadable', null],
    ['web', 'failed', null],
  ]);
  expect(runs[0]).toMatchObject({ task: 'fix', plan_id: PLAN_ID, denials: 1 });
  const statuses = { unreadable: 3, succeeded: 1, failed: 1 };
  expect(totals).toEqual({ runs: 5, statuses, denials: 2, cost_usd: 0.0412, unknown_costs: 4 });
});

test('a folder that is missing or holds no run gets a row, and one named twice counts once', async () => {
  const root = fleet();
  const { runs } = await json(`${root}/web`, `${root}/web/result.json`, `${root}/missing`, scratch());
  expect(runs.map((run) => run.status)).toEqual(['failed', 'unreadable', 'unreadable']);
});

test('renders a table as text and as Markdown', async () => {
  const root = fleet();
  const totals = '5 runs: 3 unreadable, 1 succeeded, 1 failed. 2 denials. Cost $0.0412, and unknown for 4 runs.';
  const text = await renderFleet([root], 'text');
  expect(text).toMatch(/web +- +fix +act +failed \(verify\) +\w{32} +1 +unknown +- +-\n/);
  expect(text).toContain('killed: There is no result.json');
  expect(text).toContain(totals);
  expect(await renderFleet([root], 'markdown')).toContain(`| fix | act | failed (verify) | ${PLAN_ID} | 1 | unknown |`);
});

test('a row has the repository, a link and the approver, and is not green beside a broken trail', async () => {
  const dir = scratch();
  const trail = openTrail(`${dir}/audit.jsonl`);
  sample().events.forEach(trail.listener);
  const where = { repository: 'github.com/acme/api', thread_url: 'https://github.com/acme/api/issues/7' };
  fs.writeFileSync(`${dir}/result.json`, JSON.stringify(result({ ...where, audit_digest: trail.seal() })));
  expect(await renderFleet([dir], 'markdown')).toContain(
    `| github.com/acme/api | fix | act | succeeded | ${PLAN_ID} | 1 | \\$0.0412 | reviewer | <${where.thread_url}> |`,
  );

  fs.writeFileSync(`${dir}/audit.jsonl`, fs.readFileSync(`${dir}/audit.jsonl`, 'utf8').replace('reviewer', 'somebody'));
  expect((await json(dir)).runs).toMatchObject([{ status: 'broken_trail', reason: 'succeeded', approved_by: [] }]);
  expect(await renderFleet([dir], 'text')).toContain('The trail is broken at line 3');
});

test.each(['text', 'markdown', 'json'])('is safe to print as %s', async (format) => {
  const root = scratch({ 'result.json': result({ task: HOSTILE, status: HOSTILE }) });
  expect(await renderFleet([root], format)).not.toMatch(/(?!\n)\p{Cc}|##\[|^\s*::/mu);
});
