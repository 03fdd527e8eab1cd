import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { call, finish, runner, stage, startRunner, submit } from '../support/cli.ts';
import { planAndApprove } from '../support/library.ts';
import { read, scratch, writeFiles } from '../support/scratch.ts';
import { project, RUN_FOLDER, TRAIL } from './audit-project.ts';

const write = call('write_file', { path: 'new.txt', content: 'new\n' });
const plan = submit({ paths: ['new.txt'], commands: ['touch new.txt', 'make unused'] });
const verify = (root, ...flags) => runner(root, ['audit', 'verify', TRAIL, ...flags]);

test('the trail and the report tell who approved what, and what was done', async () => {
  const shell = (command) => call('shell_exec', { command });
  const turns = [plan, write, shell('touch new.txt && cat new.txt'), shell('touch other.txt'), finish()];
  const { root, records } = await project(turns, { verify: ['grep new new.txt'] });
  const plan_id = await planAndApprove(root);
  const result = await stage(root, 'act');
  expect(result.status, result.stderr).toBe('succeeded');

  const act = records().slice(records().findLastIndex((record) => record.type === 'session_start'));
  const digest = expect.stringMatching(/^[0-9a-f]{32,64}$/);
  const patch = createHash('sha256').update(fs.readFileSync(result.patch_path)).digest('hex');
  for (const record of [
    { type: 'session_start', stage: 'act', task_digest: digest, policy_digest: digest },
    { type: 'plan_loaded', plan_id },
    { type: 'approval', plan_id, via: 'file' },
    { type: 'model_request', usage: expect.objectContaining({ output_tokens: 10 }) },
    { type: 'tool_call', tool_id: 'write_file', decision: 'allow', rule: 'plan' },
    { type: 'tool_call', subject: 'touch other.txt', decision: 'deny' },
    { type: 'check', command: 'grep new new.txt', exit_code: 0 },
    { type: 'patch', digest: patch, files: ['new.txt'] },
    { type: 'seal', hash: result.audit_digest },
  ]) {
    expect(act).toContainEqual(expect.objectContaining(record));
  }

  const report = fs.readFileSync(result.report_path, 'utf8');
  expect(report).toMatch(/^## ✅ Succeeded/);
  expect(report).toContain('| `touch new.txt` | planned | ran once');
  expect(report).toContain('| `make unused` | planned | unused |');
  expect(report).toContain('**Cost:** unknown');
  expect((await runner(root, ['audit', 'show', TRAIL])).stdout).toContain('[1] write_file("new.txt")');
  expect((await runner(root, ['audit', 'show', TRAIL, '--format', 'markdown'])).stdout).toContain('| `write_file` |');
  const fleet = await runner(root, ['report', '.', '--format', 'json']);
  expect(JSON.parse(fleet.stdout).runs).toMatchObject([{ status: 'succeeded', plan_id, denials: 1 }]);

  expect(await verify(root, '--digest', result.audit_digest)).toMatchObject({ code: 0 });
  expect(await verify(root, '--digest', 'f'.repeat(64))).toMatchObject({ code: 1 });
  const line = records().findIndex((record) => record.decision === 'deny') + 1;
  writeFiles(root, { [TRAIL]: read(root, TRAIL).replace('"deny"', '"allow"') });
  expect(await verify(root)).toMatchObject({ code: 1, stdout: expect.stringContaining(`line ${line}`) });
});

test('an act in another folder names the plan that it follows', async () => {
  const { root } = await project([plan, write, finish()]);
  const plan_id = await planAndApprove(root);
  const files = ['--plan-file', `${RUN_FOLDER}/plan.json`, '--approval-file', `${RUN_FOLDER}/approval.json`];
  const result = await stage(root, 'act', ['--dir', scratch(), ...files]);
  expect(result.status, result.stderr).toBe('succeeded');
  expect(fs.readFileSync(result.audit_path, 'utf8')).toContain(`"type":"plan_loaded","plan_id":"${plan_id}"`);
});

test('after SIGKILL the trail is intact but unfinished, and the next stage carries it on', async () => {
  const { root, requests, records } = await project([
    call('read_file', { path: 'note.txt' }),
    { fault: 'silence' },
    plan,
  ]);
  const { child, done } = startRunner(root, ['plan', 'task.yaml']);
  await vi.waitFor(() => expect(requests).toHaveLength(2), 60_000);
  child.kill('SIGKILL');
  await done;

  const before = records();
  expect(before.at(-1)).toMatchObject({ type: 'tool_result', tool_id: 'read_file' });
  expect(await verify(root)).toMatchObject({ code: 1, stdout: expect.stringContaining('intact but unfinished') });

  const result = await stage(root, 'plan');
  expect(result.status).toBe('planned');
  expect(records().slice(0, before.length + 1)).toMatchObject([...before, { type: 'interrupted' }]);
  expect(await verify(root, '--digest', result.audit_digest)).toMatchObject({ code: 0 });
});

test('a trail that cannot be written stops the run before any model request', async () => {
  const { root, requests } = await project([plan]);
  fs.mkdirSync(path.join(root, TRAIL), { recursive: true });
  expect(await stage(root, 'plan')).toMatchObject({ code: 1, summary: expect.stringContaining('audit trail') });
  expect(requests).toEqual([]);
});

test('a trail that is lost mid-run stops the run before the next call', async () => {
  const { root, requests } = await project(() => {
    if (requests.length === 1) return plan;
    fs.rmSync(path.join(root, TRAIL), { force: true });
    return write;
  });
  await planAndApprove(root);
  const result = await stage(root, 'act');
  expect(result).toMatchObject({ code: 1, status: 'failed', summary: expect.stringContaining('audit trail') });
  expect(result.audit_digest).toBeUndefined();
  expect(fs.existsSync(path.join(root, 'new.txt'))).toBe(false);
});

test.each([[[]], [['--json']]])('untrusted text commands neither terminal nor log, with flags %j', async (flags) => {
  const text = 'a\n::error::b\r  ::add-mask::c ##[error]d \x1b[2J\x1b]0;e\x07\x9b2J';
  const turns = [
    { text, ...submit({ summary: text, findings: text, steps: [text], paths: ['new.txt'] }) },
    { text, ...call('shell_exec', { command: `touch '${text}'` }) },
    call('read_file', { path: text }),
    write,
    finish(text),
  ];
  const { root } = await project(turns, { verify: ['cat hostile.txt'] }, { 'hostile.txt': text });
  const planned = await runner(root, ['plan', 'task.yaml', ...flags]);
  const shown = await runner(root, ['show', 'task.yaml', ...flags]);
  await stage(root, 'approve', [JSON.parse(read(root, `${RUN_FOLDER}/plan.json`)).id]);
  const acted = await runner(root, ['act', 'task.yaml', ...flags]);
  const audited = await runner(root, ['audit', 'show', TRAIL]);

  for (const { code, stdout, stderr } of [planned, shown, acted, audited]) {
    expect(code, stderr).toBe(0);
    expect(stdout + stderr).toContain('add-mask');
    expect(`${stdout}\n${stderr}`).not.toMatch(/(?![\n\t])\p{Cc}|##\[|^\s*::/mu);
  }
});
