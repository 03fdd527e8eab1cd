import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { verifyHistory } from '../../src/audit/history.ts';
import { sha256 } from '../../src/core/digest.ts';
import { call, finish, submit } from '../support/cli.ts';
import { example, FIX, json, RUN, shell } from '../support/example.ts';
import { stage } from '../support/library.ts';
import { addRemote, clone, git, read, scratch, writeFiles } from '../support/scratch.ts';

const CI = { GITHUB_SERVER_URL: 'https://github.com', GITHUB_REPOSITORY: 'acme/api', GITHUB_RUN_ID: '7' };
const first = ({ events }, type) => events.find((event) => event.type === type);

test('four stages on four machines form one history, which the commit and the statement name', async () => {
  const { root, say, fix } = await example({ task: { publish: 'push' } });
  const remote = addRemote(root);
  const on = (actor, command, ...args) =>
    stage(clone(remote), command, [...args, '--store', 'git'], { ...CI, GITHUB_ACTOR: actor });

  say(submit({ paths: ['value.txt'] }));
  const plan = await on('asker', 'plan', '--request', 'Today, please.');
  expect(plan).toMatchObject({
    repository: remote,
    requested_by: ['asker'],
    ci_run_url: 'https://github.com/acme/api/actions/runs/7',
    base_commit: git(root, 'rev-parse', 'HEAD'),
    runner_version: manifest.version,
  });
  const approve = await on('reviewer', 'approve', plan.plan_id, '--note', 'Go ahead.');
  fix();
  const act = await on('scheduler', 'act');
  const publish = await on('scheduler', 'publish');
  expect(publish).toMatchObject({ status: 'succeeded', actor: 'scheduler', approved_by: ['reviewer'] });

  const stages = [plan, approve, act, publish];
  const previous = stages.map((one) => first(one, 'session_start').previous_trail);
  expect(previous).toEqual([undefined, plan.audit_digest, approve.audit_digest, act.audit_digest]);
  const trails = stages.map(({ audit_path }) => audit_path);
  expect(await verifyHistory(trails, act.audit_digest)).toMatchObject({ ok: true });
  expect(await verifyHistory(trails.toSpliced(2, 1))).toMatchObject({ state: 'unlinked' });
  expect(git(remote, 'log', '-1', '--format=%B', 'runner/task')).toContain(`Runner-Trail: ${act.audit_digest}`);

  expect(json('/', publish.attestation_path)).toMatchObject({
    _type: 'https://in-toto.io/Statement/v1',
    subject: [
      { digest: { sha256: sha256(fs.readFileSync(publish.patch_path)) } },
      { digest: { gitCommit: git(remote, 'rev-parse', 'runner/task') } },
    ],
    predicate: {
      request: { text: 'Today, please.' },
      plan: { id: plan.plan_id, scope: { paths: ['value.txt'] } },
      approval: { by: ['reviewer'], notes: ['Go ahead.'] },
      checks: [{ command: 'bash check.sh', exit_code: 0 }],
      audit_digest: act.audit_digest,
    },
  });
});

test('nobody asked for a scheduled plan, and the statement names the model that wrote a rehearsed diff', async () => {
  const { root, say } = await example({ task: { publish: 'push', rehearse: true } });
  addRemote(root);
  say(call('read_file', { path: 'value.txt' }), FIX, submit());
  const plan = await stage(root, 'plan', [], { GITHUB_ACTOR: 'last-editor', GITHUB_EVENT_NAME: 'schedule' });
  expect(plan).toMatchObject({ status: 'planned', requested_by: [] });
  expect(plan.actor).toBeUndefined();
  await stage(root, 'approve', [plan.plan_id]);
  await stage(root, 'act');
  const { predicate } = json('/', (await stage(root, 'publish')).attestation_path);
  expect(predicate.runner.model).toBe(first(plan, 'model_selected').model);
});

test("the trail has a plan's scope and editor, the approver's note, a command's folder and what was deleted", async () => {
  const { root, say } = await example({ files: { 'sub/old.txt': 'old\n' } });
  say(submit({ paths: ['value.txt'] }));
  await stage(root, 'plan');
  const edits = scratch({ 'edit.json': { paths: ['value.txt', 'sub/old.txt'], commands: ['rm sub/old.txt'] } });
  const edit = await stage(root, 'edit', ['--from', path.join(edits, 'edit.json')], { GITHUB_ACTOR: 'editor' });
  expect(first(edit, 'plan_edited')).toMatchObject({ by: 'editor', fields: ['commands', 'paths'] });
  await stage(root, 'approve', [edit.plan_id, '--note', 'Mind the tests.']);

  say(
    call('shell_exec', { command: 'ls', working_dir: 'sub' }),
    shell('rm sub/old.txt'),
    FIX,
    finish('##[error]Done.'),
  );
  const act = await stage(root, 'act');
  expect(first(act, 'plan_loaded').scope.commands).toEqual(['rm sub/old.txt']);
  expect(first(act, 'approval').notes).toEqual(['Mind the tests.']);
  expect(first(act, 'tool_call').cwd).toBe('sub');
  expect(read(root, `${RUN}/report.md`)).toContain('`sub/old.txt`: **deleted**');
  expect(read(root, `${RUN}/result.json`)).not.toContain('##[');
  expect(json(root, `${RUN}/result.json`).summary).toContain('##[error]Done.');
});

test('a plan points out a policy beside the task that nothing uses', async () => {
  const { root, say } = await example();
  writeFiles(root, { 'two-people.yaml': 'approvals: { count: 2 }\n' });
  say(submit({ paths: ['value.txt'] }));
  await stage(root, 'plan');
  expect(read(root, `${RUN}/plan.md`)).toContain(
    'The policy two-people.yaml lies beside the task, but nothing uses it',
  );
});
