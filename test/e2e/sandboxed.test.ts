import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { stage as command, finish } from '../support/cli.ts';
import { example, FIX, json, PLAN, RUN, shell } from '../support/example.ts';
import { stage } from '../support/library.ts';
import { need } from '../support/programs.ts';
import { addRemote, git, read, scratch, writeFiles } from '../support/scratch.ts';

/** An environment whose PATH has what the runner needs, and no bwrap. */
function withoutBubblewrap() {
  const PATH = scratch();
  for (const name of ['git', 'bash', 'sh']) {
    fs.symlinkSync(execFileSync('bash', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim(), `${PATH}/${name}`);
  }
  return { PATH };
}

test('required fails before any model call with the remedy, and auto warns and says so in the plan', async () => {
  const required = await example({ policy: { sandbox: 'required' } });
  const result = await command(required.root, 'plan', [], withoutBubblewrap());
  expect(result).toMatchObject({ code: 1, reason: 'sandbox', summary: expect.stringMatching(/bubblewrap|Linux/) });
  expect(required.requests).toEqual([]);

  const { root, say } = await example({ policy: { sandbox: 'auto' } });
  say(PLAN);
  expect((await command(root, 'plan', [], withoutBubblewrap())).stderr).toContain('There is no sandbox');
  expect(read(root, `${RUN}/plan.md`)).toContain('Sandbox: **none**');
});

test('act refuses a weaker sandbox than the plan showed, and keeps the approval', async (context) => {
  need(context, 'bwrap');
  const { root, approved, fix } = await example({ policy: { sandbox: 'auto' } });
  await approved();
  expect(json(root, `${RUN}/plan.json`).sandbox).toBe('bubblewrap');
  expect(await stage(root, 'act', [], withoutBubblewrap())).toMatchObject({ code: 1, reason: 'sandbox' });
  fix();
  expect(await stage(root, 'act')).toMatchObject({ status: 'succeeded', sandbox: 'bubblewrap' });
});

test("an approved script cannot change the task, the approval or a hook's script", async (context) => {
  need(context, 'bwrap');
  const targets = ['task.yaml', `${RUN}/approval.json`, 'guard.sh', '.git/config'];
  const { root, approved, say } = await example({
    policy: { sandbox: 'required' },
    task: { hooks: { post_tool_use: [{ command: 'bash guard.sh >> hooks.log' }] } },
    files: { 'guard.sh': 'echo guarded', 'try.sh': targets.map((file) => `echo '# changed' >> ${file}`).join('\n') },
  });
  await approved({ commands: ['bash try.sh'] });
  say(FIX, shell('bash try.sh'), finish());
  expect(await stage(root, 'act')).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
  expect(targets.filter((file) => read(root, file).includes('# changed'))).toEqual([]);
  expect(read(root, 'hooks.log')).toContain('guarded');
});

test("a tick in a worktree sees neither the checkout's secrets nor its code", async (context) => {
  need(context, 'bwrap');
  const HOME = scratch();
  const checkout = `${HOME}/app`;
  const probe = `git status --short && cat value.txt && cat ${checkout}/.env ${checkout}/other.txt || tool`;
  const { root, say } = await example({ policy: { sandbox: 'required' }, task: { probes: [probe], publish: 'push' } });
  git(HOME, 'clone', '-q', addRemote(root), 'app');
  writeFiles(checkout, { '.env': 'planted\n', '.venv/bin/tool': 'echo toolchain\n' });
  fs.chmodSync(`${checkout}/.venv/bin/tool`, 0o755);
  say(PLAN);
  await stage(checkout, 'run', [], { HOME, PATH: `${checkout}/.venv/bin:${process.env.PATH}` });
  expect(json(checkout, `${RUN}/plan.json`).evidence[0].output).toMatch(
    /^broken\n.*\.env: No such file.*\n.*other.txt: No such file.*\ntoolchain$/,
  );
});
