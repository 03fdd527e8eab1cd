/* A green result's patch passes the checks on a fresh clone, and work that failed is never green. */
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { needSandbox } from '../sandbox/support.ts';
import { finish, startRunner, submit } from '../support/cli.ts';
import { planAndApprove, stage } from '../support/library.ts';
import { FIX, FIXING, NEW_TEST, project, run, submitDiff, write } from '../support/project.ts';
import { addRemote, clone, commit, git, writeFiles } from '../support/scratch.ts';

const RED = { 'tests/add.sh': NEW_TEST };
const THRICE = [finish(), finish(), finish()];
const warningsOf = ({ events }) =>
  events.flatMap((event) => (event.type === 'warning' ? event.message : [])).join('\n');

function passesOnFreshClone(root) {
  const fresh = clone(root);
  const patch = path.join(root, '.runner/task/changes.patch');
  if (fs.statSync(patch, { throwIfNoEntry: false })?.size) git(fresh, 'apply', patch);
  return spawnSync('sh', ['check.sh'], { cwd: fresh }).status === 0;
}

/** Runs the stage until the model says "now waiting" and `sign` exists, and kills it. */
async function killed(root, command, sign) {
  const { child, output, done } = startRunner(root, [command, 'task.yaml']);
  const isWaiting = () => output.stderr.includes('now waiting') && (!sign || fs.existsSync(path.join(root, sign)));
  await expect.poll(() => child.exitCode !== null || isWaiting(), { timeout: 60_000 }).toBe(true);
  child.kill('SIGKILL');
  await done;
}
const waiting = (command = 'sleep 30') => ({ text: 'now waiting', ...run(command) });

describe('the tree that was checked is the tree that ships', () => {
  test('a planned file under an ignored folder is in the patch', async () => {
    const { root, script } = project({}, { 'tests/lib.sh': 'sh src/lib/add.sh\n' });
    script([submit({ paths: ['src/lib/add.sh'] })], [write('src/lib/add.sh', 'true\n'), finish()]);
    await planAndApprove(root);
    expect(await stage(root, 'act')).toMatchObject({ status: 'succeeded', changed: ['src/lib/add.sh'] });
    expect(passesOnFreshClone(root)).toBe(true);
  });

  test('a red check that only an ignored file turns green fails, also on retry', async () => {
    const { root, script } = project({ probes: ['sh check.sh'] }, { 'tests/dep.sh': 'sh node_modules/dep.sh\n' });
    writeFiles(root, { 'node_modules/dep.sh': 'false\n' });
    const patchDependency = 'echo true > node_modules/dep.sh';
    script([submit({ commands: [patchDependency], paths: ['node_modules/**'] })], [run(patchDependency), finish()]);
    await planAndApprove(root);
    const named = { code: 1, summary: expect.stringContaining('node_modules/dep.sh') };
    expect(await stage(root, 'act')).toMatchObject(named);
    script([], [finish()]);
    expect(await stage(root, 'retry')).toMatchObject(named);
  });

  test('an uncommitted change to a check is named', async () => {
    const { root, script } = project({}, { 'tests/never.sh': 'false\n' });
    script([submit({ paths: ['sum.sh'] })], [...FIXING, finish()]);
    await planAndApprove(root);
    writeFiles(root, { 'tests/never.sh': 'true\n' });
    const acted = await stage(root, 'act');
    expect(acted.code === 0 ? warningsOf(acted) : acted.summary).toContain('tests/never.sh');
  });

  test('work that rests on an unpushed commit is not published, and the plan names the target', async () => {
    const { root, script, folder } = project({ publish: 'push' }, RED);
    const remote = addRemote(root);
    commit(root, { 'add.sh': FIX });
    script([submit({ paths: ['sum.sh'] })], [FIXING[0], write('sum.sh', 'sh add.sh "$@"\n'), ...THRICE]);
    await planAndApprove(root);
    expect(folder('plan.md')).toContain('based on `main`');
    expect((await stage(root, 'run')).code).not.toBe(0);
    expect(git(remote, 'branch')).toBe('* main');
  });

  test('a file that a killed command wrote outside the plan needs an amendment', async () => {
    const generate = 'sh generate.sh';
    const { root, script } = project({}, { ...RED, 'generate.sh': `echo '${FIX.trim()}' > helper.sh; sleep 30\n` });
    const calls = [FIXING[0], write('sum.sh', 'sh helper.sh "$@"\n'), waiting(generate)];
    script([submit({ paths: ['sum.sh'], commands: [generate] })], calls);
    await planAndApprove(root);
    await killed(root, 'act', 'helper.sh');
    script([], [finish(), finish(), finish(), finish()]);
    expect(await stage(root, 'continue')).toMatchObject({ status: 'needs_approval', reason: 'amendment' });
  });

  const STEPS = {
    fix: `echo '${FIX.trim()}' > sum.sh`,
    delegate: `echo 'sh helper.sh "$@"' > sum.sh`,
    helper: `echo '${FIX.trim()}' > helper.sh`,
    useIgnored: `echo 'sh lib/add.sh "$@"' > sum.sh`,
    ignored: `mkdir -p lib; echo '${FIX.trim()}' > lib/add.sh`,
    hide: 'echo helper.sh >> .gitignore',
  };
  const KINDS = { workspace: {}, setup: { setup: ['true'] }, rehearsal: { rehearse: true } };
  const WAYS = [['fix'], ['delegate', 'helper'], ['delegate', 'helper', 'hide'], ['useIgnored', 'ignored']];
  const attempts = (way) =>
    fc.record({
      steps: fc.shuffledSubarray(way, { minLength: way.length }),
      killAt: fc.option(fc.nat(way.length), { nil: undefined, freq: 2 }),
    });
  const cases = Object.keys(KINDS).flatMap((kind, seed) =>
    WAYS.map((way) => ({ kind, ...fc.sample(attempts(way), { seed: seed * 7 + way.join().length, numRuns: 1 })[0] })),
  );

  test.for(cases)(
    'green passes on a fresh clone, or names what it rests on: $kind, $steps, killed at $killAt',
    async ({ kind, steps, killAt }, context) => {
      await needSandbox(context);
      const scripts = Object.fromEntries(Object.entries(STEPS).map(([name, text]) => [`steps/${name}.sh`, text]));
      const { root, script } = project(KINDS[kind], { ...RED, ...scripts });
      const commands = steps.map((name) => `sh steps/${name}.sh`);
      const calls = commands.map(run);
      const rehearsal = kind === 'rehearsal';
      const plan = submit({ paths: ['sum.sh', '.gitignore'], commands: [...commands, 'sleep 30'] });
      const end = rehearsal ? [submitDiff(), submitDiff(), submitDiff()] : THRICE;
      const work = (turns) => (rehearsal ? script(turns) : script([plan], turns));
      const [command, kill] = [rehearsal ? 'plan' : 'act', killAt !== undefined];

      work(kill ? [...calls.slice(0, killAt), waiting()] : [...calls, ...end]);
      if (!rehearsal) await planAndApprove(root);
      if (kill) await killed(root, command).then(() => work([...calls.slice(killAt), ...end]));
      let result = await stage(root, kill ? 'continue' : command);
      if (['planned', 'needs_approval'].includes(result.status)) {
        await stage(root, 'approve', [result.plan_id]);
        script([], THRICE);
        result = await stage(root, 'act');
      }

      if (!steps.includes('hide') && !steps.includes('ignored')) expect(result.status).toBe('succeeded');
      if (result.code !== 0) expect(result.reason).toBe('verify');
      else if (!passesOnFreshClone(root))
        expect(`${kind}: ${warningsOf(result)}`).toMatch(/^workspace: .*(lib|helper)/s);
    },
  );
});

describe('failed work is not green', () => {
  test("the plan's only command fails, and nothing changes", async () => {
    const { root, script } = project({}, { 'release.sh': 'exit 1\n' });
    script([submit({ commands: ['sh release.sh'] })], [run('sh release.sh'), finish()]);
    await planAndApprove(root);
    expect(await stage(root, 'act')).toMatchObject({ code: 1, reason: 'incomplete' });
  });

  test('act after a failed planning does not report an older "nothing to do"', async () => {
    const { root, script } = project();
    script([finish('All is well')]);
    expect((await stage(root, 'plan')).status).toBe('no_changes');
    script([]);
    expect((await stage(root, 'plan')).status).toBe('failed');
    expect(await stage(root, 'act')).toMatchObject({ code: 3, reason: 'missing' });
  });

  test.each(['diff sum.sh check.sh | head', 'false\ntrue'])('the check %j fails', async (check) => {
    const { root, script } = project({ verify: [check] });
    script([submit({ paths: ['sum.sh'] })], [...FIXING, ...THRICE]);
    await planAndApprove(root);
    expect(await stage(root, 'act')).toMatchObject({ code: 1, reason: 'verify' });
  });

  test('a protected file that a check creates is removed and named', async () => {
    const { root, script } = project({ verify: ['mkdir -p .github/workflows; touch .github/workflows/x.yml'] });
    script([submit({ paths: ['sum.sh'] })], [...FIXING, finish()]);
    await planAndApprove(root);
    expect(warningsOf(await stage(root, 'act'))).toContain('.github/workflows/x.yml');
    expect(git(root, 'status', '--porcelain')).toBe('M sum.sh');
  });

  test('a deleted test is reported as deleted', async () => {
    const { root, script, folder } = project({}, RED);
    script([submit({ paths: ['tests/add.sh'], commands: ['rm tests/add.sh'] })], [run('rm tests/add.sh'), finish()]);
    await planAndApprove(root);
    await stage(root, 'act');
    expect(folder('report.md')).toMatch(/tests\/add\.sh.*deleted|deleted.*tests\/add\.sh/i);
  });
});
