import fc from 'fast-check';
import { expect, it } from 'vitest';
import { recordGuards } from '../../src/gate/guards.ts';
import { withinScope } from '../../src/gate/within.ts';
import { NO_PLAN, openGate } from './harness.ts';

/** An act on these entries. `ran` tells the gate how a call ended; nothing is run. */
async function act(...commands) {
  const gate = await openGate({ files: { 'sub/a': '' }, plan: { commands, paths: ['**'], met: new Set() } });
  const tell = (effect, succeeded) => recordGuards({ tool_id: 'any', effects: [effect] }, succeeded, gate.context);
  return {
    ...gate,
    tell,
    allows: (script) => gate.run(script).decision === 'allow',
    ran: (script, succeeded) => tell({ kind: 'run', script }, succeeded),
  };
}

it.each([
  ['check && release', true],
  ['if check; then release; fi', true],
  ['if ! check; then echo no; else release; fi', true],
  ['check || exit 1; release', true],
  ['if ! check; then exit 1; fi; release', true],
  ['set -e; check; release', true],
  ['while check; do release; done', true],
  ['cd . && { check; } && release', true],
  ['check || release', false],
  ['! check && release', false],
  ['until check; do release; done', false],
])('in %s, release runs alone only after the right outcome of check', async (entry, needed) => {
  const { allows, ran } = await act(entry);
  expect([allows(entry), allows('check'), allows('release')]).toEqual([true, true, false]);
  ran('check', !needed);
  expect(allows('release')).toBe(false);
  ran('check', needed);
  expect(allows('release')).toBe(true);
});

it('keeps a guard in a script that is written otherwise', async () => {
  const { allows, ran, run } = await act('check && release');
  expect(['check 2>&1 && release | tail', 'if check; then release; fi'].filter(allows)).toHaveLength(2);
  expect(run('release').reason).toContain('only once `check` has succeeded');
  ran('check', true);
  expect(['check; release', 'check || release', 'check | cat && release', 'check & release'].filter(allows)).toEqual(
    [],
  );
});

it.each(['check || true', 'check; true', 'check | cat', 'exit 0; check', 'echo $(check)', 'check &'])(
  'learns nothing good from the exit code of %s',
  async (script) => {
    const { allows, ran } = await act('check && release');
    ran('check', true);
    ran(script, true);
    expect(allows('release')).toBe(false);
  },
);

it('takes neither the start of a background task nor a timeout for an outcome', async () => {
  const { allows, ran, tell } = await act('check && release', 'check || repair');
  tell({ kind: 'run', script: 'check', background: true }, true);
  ran('check', undefined);
  expect(['release', 'repair'].filter(allows)).toEqual([]);
});

it('holds to a guard that only reads, and to a case', async () => {
  const { allows } = await act('test -f ok && release', 'case x in y) deploy;; esac');
  expect(['release', 'deploy'].filter(allows)).toEqual([]);
});

it.each([
  'flock lock release',
  'unshare -n release',
  'go() { release; }; check && go',
  'DRY_RUN=1 release',
  'release < approved.txt',
  'check | release',
])('does not let %s be run as less than it is', async (entry) => {
  const { allows } = await act(entry);
  expect([entry, 'release', 'release < other.txt'].filter(allows)).toEqual([entry]);
});

it('lets an edit undo a check, but not an install or a step of the same entry', async () => {
  const { allows, ran, tell } = await act('check && cp a b && release', 'npm ci && cd sub && make');
  for (const script of ['npm ci', 'check', 'cp a b']) ran(script, true);
  expect(allows('release')).toBe(true);
  tell({ kind: 'write', path: 'a' }, true);
  expect([allows('release'), allows('cd sub && make')]).toEqual([false, true]);
});

it('follows a chain through the git tool', async () => {
  const { git, tell } = await act('git add -A && git commit -m *');
  expect(git('commit', '-m', 'x').decision).toBe('ask');
  tell({ kind: 'git', args: ['add', '-A'] }, true);
  expect(git('commit', '-m', 'x').decision).toBe('allow');
});

it.each([
  [['release'], false],
  [['check', 'release'], false],
  [['check; release'], false],
  [['check'], true],
  [['check && release | tail'], true],
])('%j within an envelope of check && release is %s', (commands, expected) => {
  expect(withinScope({ ...NO_PLAN, commands }, { ...NO_PLAN, commands: ['check && release'] })).toBe(expected);
});

it('allows a command of a chain exactly when each one before it last succeeded', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const { allows, ran, context } = await act(names.join(' && '));
  const property = fc.property(fc.array(fc.tuple(fc.nat(3), fc.boolean()), { maxLength: 12 }), (calls) => {
    context.approved.met.clear();
    const last = names.map(() => false);
    for (const [at, succeeded] of calls) {
      const due = last.slice(0, at).every(Boolean);
      expect(allows(names[at])).toBe(due);
      if (!due) continue;
      ran(names[at], succeeded);
      last[at] = succeeded;
    }
  });
  fc.assert(property, { seed: 3, numRuns: 100 });
});
