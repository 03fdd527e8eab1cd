import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { verifyHistory } from '../../src/audit/history.ts';
import { openTrail } from '../../src/audit/trail.ts';
import { verifyTrail } from '../../src/audit/verify.ts';
import { scratch } from '../support/scratch.ts';

let second = 0;
const dated = (event) => ({ ...event, ts: new Date(Date.UTC(2026, 0, 1, 0, 0, ++second)).toISOString() });

/** One stage's trail, in a folder of its own unless `file` is given. */
function stage(previous, { file = path.join(scratch(), 'audit.jsonl'), events = [] } = {}) {
  const trail = openTrail(file);
  trail.listener(dated({ type: 'session_start', previous_trail: previous?.digest }));
  for (const event of events) trail.listener(dated(event));
  return { file, digest: trail.seal() };
}

function change() {
  const plan = stage();
  const act = stage(plan);
  return [plan, act, stage(act)];
}

const verify = (stages, digest) =>
  verifyHistory(
    stages.map(({ file }) => file),
    digest,
  );

function copyOf({ file }) {
  const copy = path.join(scratch(), 'audit.jsonl');
  fs.copyFileSync(file, copy);
  return copy;
}

test('trails that name each other are one history, in any order', async () => {
  const [plan, act, publish] = change();
  const verified = await verify([publish, plan, act], publish.digest);
  expect(verified).toMatchObject({ ok: true, message: 'The 3 trails form one history.' });
  expect(verified.trails.map(({ file }) => file)).toEqual([plan.file, act.file, publish.file]);
});

test('so are an idle run beside them, and a copy of a folder that a later stage went on in', async () => {
  const plan = stage();
  const idle = stage(plan);
  const act = stage(plan);
  expect((await verify([plan, idle, act, stage(plan, { file: copyOf(act) })])).ok).toBe(true);
});

test('a history that starts later says so', async () => {
  const [plan, act, publish] = change();
  expect(await verify([act, publish])).toMatchObject({ ok: true, message: expect.stringContaining(plan.digest) });
});

test('a trail that is missing or rewritten is named by its digest', async () => {
  const [plan, act, publish] = change();
  const unlinked = { ok: false, state: 'unlinked', message: expect.stringContaining(act.digest) };
  expect(await verify([plan, publish])).toMatchObject(unlinked);
  expect(await verify([plan, stage(plan), publish])).toMatchObject(unlinked);
  expect(await verify([plan, act], publish.digest)).toMatchObject({ ok: false, state: 'broken' });
});

test("another change's trail, two ends for one start, and a changed record are not one history", async () => {
  const [plan, act] = change();
  expect((await verify([plan, act, stage()])).message).toContain('Nothing links');
  const ends = [stage(undefined, { file: copyOf(plan) }), stage(undefined, { file: copyOf(plan) })];
  expect((await verify([plan, ...ends])).message).toContain('start alike and then differ');
  fs.writeFileSync(plan.file, fs.readFileSync(plan.file, 'utf8').replace('2026', '2025'));
  expect(await verify([plan, act])).toMatchObject({ ok: false, state: 'broken' });
});

test('the digest in a commit verifies the trail that went on to publish it', async () => {
  const act = stage();
  stage(undefined, { file: act.file, events: [{ type: 'published', audit_digest: act.digest }] });
  expect(await verifyTrail(act.file, act.digest)).toMatchObject({
    ok: true,
    message: expect.stringContaining('lines 1 to 2'),
  });
});
