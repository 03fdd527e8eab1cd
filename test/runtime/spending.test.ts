import path from 'node:path';
import { expect, test } from 'vitest';
import { folderStore } from '../../src/store/folder.ts';
import { openLedger } from '../../src/store/ledger.ts';
import { BARE_ENV, DIST, submit } from '../support/cli.ts';
import { example, look } from '../support/example.ts';
import { addRemote, clone, commit, git, scratch } from '../support/scratch.ts';

const HOUR = 3600_000;
const PLAN = submit({ paths: ['value.txt'] });

/** A stage, `hours` from now. */
async function after(hours, command, cwd, options = {}) {
  const library = await import(path.join(DIST, 'index.js'));
  return library[command]({ task: 'task.yaml', cwd, env: BARE_ENV, now: () => Date.now() + hours * HOUR, ...options });
}

test('`every` holds back a tick, but not a person', async () => {
  const { root, say, requests } = await example({ task: { every: '24h' }, policy: { approvals: { expires: '1h' } } });
  say(PLAN, PLAN, PLAN);
  expect((await after(0, 'run', root)).status).toBe('planned');
  expect(await after(23, 'run', root)).toMatchObject({
    status: 'waiting',
    summary: expect.stringContaining('`every`'),
  });
  expect(requests).toHaveLength(1);
  expect((await after(25, 'run', root)).status).toBe('planned');
  commit(root, { 'value.txt': 'worse\n' });
  expect((await after(26, 'plan', root)).status).toBe('planned');
});

test('the daily limit counts what other machines spent, stops a stage, and ends after 24 hours', async () => {
  const model = { price: { input: 0, output: 1_000_000 } };
  const dollar = (turn) => ({ ...turn, usage: { input: 10, output: 1 } });
  const { root, say, requests } = await example({ task: { model }, policy: { limits: { daily_cost_usd: 3 } } });
  const remote = addRemote(root);
  const elsewhere = (hours, command) => after(hours, command, clone(remote), { store: 'git' });

  say(dollar(PLAN), dollar(look()), dollar(look('other.txt')));
  expect(await elsewhere(0, 'plan')).toMatchObject({ status: 'planned', usage: { cost_usd: 1 } });
  expect(git(remote, 'show', 'refs/runner/task/default:state.json')).not.toContain('daily_cost_usd');
  const stopped = await elsewhere(1, 'plan');
  expect(stopped).toMatchObject({ status: 'failed', reason: 'limit', usage: { cost_usd: 2 } });
  expect(stopped.summary).toContain('has used 3 USD in the last 24 hours');

  git(remote, 'update-ref', '-d', 'refs/runner/task/default');
  expect(await elsewhere(23, 'run')).toMatchObject({ status: 'waiting', summary: stopped.summary });
  expect(requests).toHaveLength(3);
  say(dollar(PLAN));
  expect((await elsewhere(24.5, 'run')).status).toBe('planned');
});

test('the daily limit needs a price', async () => {
  const { root } = await example({ task: { limits: { daily_cost_usd: 3 } } });
  expect(await after(0, 'plan', root)).toMatchObject({
    status: 'invalid',
    summary: expect.stringContaining('limits.daily_cost_usd cannot be kept'),
  });
});

test('charges made at once are all kept, and a damaged ledger is not taken for an empty one', async () => {
  const store = folderStore(scratch());
  const ledger = openLedger(store, 'the ledger', Date.now);
  const charge = { at: new Date().toISOString(), usd: 1 };
  await Promise.all(['a', 'b', 'c'].map((id) => ledger.update(() => ({ [id]: charge }))));
  expect(await ledger.read()).toEqual({ a: charge, b: charge, c: charge });
  await store.swap((await store.read()).token, { version: 1, charges: { a: { ...charge, usd: -100 } } });
  await expect(ledger.read()).rejects.toThrow('damaged. Remove the ledger.');
});
