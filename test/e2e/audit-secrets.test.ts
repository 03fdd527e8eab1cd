import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startReceiver } from '../hooks/receiver.ts';
import { call, finish, planAndApprove, runner, stage, submit } from '../support/cli.ts';
import { read, scratch } from '../support/scratch.ts';
import { project, RUN_FOLDER, TRAIL } from './audit-project.ts';

const SECRET = 'planted/9f3Kq+7Zx2Lm5Vb8';
const SHAPED = `ghp_${'Zx81'.repeat(9)}`;
const FORMS = [SECRET, SHAPED, encodeURIComponent(SECRET), Buffer.from(SECRET).toString('base64')];
const env = { DEPLOY_TOKEN: SECRET };
const shell = (command) => call('shell_exec', { command });

const filesUnder = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file).isFile())
    .map((file) => [file, fs.readFileSync(file, 'utf8')]);

test('a planted secret is in no file, stream or request that a run produces', async () => {
  const [good, bad] = [await startReceiver(), await startReceiver(() => ({ status: 400 }))];
  const logs = scratch();
  const said = `I saw ${FORMS.join(' and ')}`;
  const turns = [
    { text: said, ...call('read_file', { path: 'leak.txt' }) },
    call('grep_search', { pattern: 'saw' }),
    shell('base64 leak.txt'),
    submit({ summary: said, findings: said, steps: [said], paths: ['new.txt'], commands: ['bash drip.sh'] }),
    shell('bash drip.sh'),
    shell(`touch '${SECRET}'`),
    call('write_file', { path: 'new.txt', content: 'new\n' }),
    finish(said),
  ];
  const hooks = {
    on_event: [good, bad].map(({ url }) => ({ type: 'http', url })),
    pre_tool_use: [{ type: 'http', url: good.url }, { command: `cat >> ${logs}/stdin; env >> ${logs}/env` }],
    on_session_end: [{ command: 'cat ./*.txt >&2; exit 1' }],
  };
  const files = {
    'AGENTS.md': said,
    'leak.txt': `${said}\n`,
    'drip.sh': 'head -c 15 leak.txt; sleep 0.2; tail -c +16 leak.txt',
  };
  const task = { prompt: 'Renew the note. {{ inputs.hint }}', inputs: { hint: '' }, verify: ['cat leak.txt'], hooks };
  const { root, requests } = await project(turns, task, files);

  const planned = await runner(root, ['plan', 'task.yaml', '--input', `hint=${SECRET}`, '--json'], env);
  const approved = await runner(root, ['approve', 'task.yaml', planned.result.plan_id], env);
  const acted = await runner(root, ['act', 'task.yaml', '--json', '--outputs', `${logs}/outputs`], env);
  expect(acted.result.status, acted.stderr).toBe('succeeded');
  expect(requests[5].answers.at(-1)).toContain('I saw [REDACTED] and [REDACTED]');

  const produced = [
    ...filesUnder(path.join(root, RUN_FOLDER)),
    ...filesUnder(logs),
    ...[planned, approved, acted].map(({ stdout, stderr }, index) => [`stage ${index}`, stdout + stderr]),
    ...requests.map(({ text }, index) => [`model request ${index}`, text]),
    ...[...good.requests, ...bad.requests].map(({ raw }, index) => [`webhook ${index}`, raw]),
  ];
  expect(read(root, TRAIL)).toContain('[REDACTED]');
  expect(read(root, `${RUN_FOLDER}/undelivered.jsonl`)).toContain('[REDACTED]');
  const leaks = produced.filter(([, text]) => FORMS.some((form) => text.includes(form)));
  expect(leaks.map(([where]) => where)).toEqual([]);
});

test.each([
  ['text', 'cat start.txt end.txt > note.txt'],
  ['binary', 'cat nul.bin start.txt end.txt > note.txt'],
])('a patch that holds a configured secret in a %s file is refused, and saved nowhere', async (_, command) => {
  const turns = [submit({ paths: ['note.txt'], commands: ['bash copy.sh'] }), shell('bash copy.sh'), finish()];
  // In halves, because what is committed already does not count as a leak.
  const halves = { 'start.txt': SECRET.slice(0, 12), 'end.txt': SECRET.slice(12) };
  const { root } = await project(turns, {}, { ...halves, 'nul.bin': '\0', 'copy.sh': command });
  await planAndApprove(root, [], env);
  const result = await stage(root, 'act', [], env);
  expect(result).toMatchObject({ status: 'failed', summary: expect.stringContaining('secret') });
  expect(read(root, `${RUN_FOLDER}/changes.patch`)).toBe('');
  expect(filesUnder(path.join(root, RUN_FOLDER)).filter(([, text]) => text.includes(SECRET))).toEqual([]);
});
