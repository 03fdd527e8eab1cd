/* v1/run is a run folder as the first release left it, paused on an approved amendment. */
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { renderPlan } from '../../src/plan/render.ts';
import { call, DIST, finish, runner, stage, submit } from '../support/cli.ts';
import { json, RUN, write } from '../support/example.ts';
import { startModelServer } from '../support/model-server.ts';
import { clone, read, scratch, writeFiles } from '../support/scratch.ts';
import { project, remoteOf, soonAfter, V1 } from './samples.ts';

test('its plan renders as it did, so that a comment still counts', () => {
  expect(renderPlan(json(V1, 'run/plan.json'))).toBe(read(V1, 'run/plan.md'));
});

test('its approval, state, saved work and memory carry an act, and its trail goes on', async () => {
  const root = project('project');
  fs.cpSync(`${V1}/run`, `${root}/${RUN}`, { recursive: true });
  const script = scratch({
    'act.yaml': { act: [call('memory_search', { query: 'value' }), write('notes.txt'), finish()] },
  });
  const { act } = await import(path.join(DIST, 'index.js'));
  const now = () => Date.parse(json(V1, 'run/plan.json').expires) - 1;
  const result = await act({ task: 'task.yaml', cwd: root, model: `replay/${script}/act.yaml`, now });
  expect(result).toMatchObject({ status: 'succeeded', changed: ['notes.txt', 'value.txt'] });
  expect(read(root, `${RUN}/transcripts/003-act.jsonl`)).toContain('The value lives in value.txt.');
  expect((await runner(root, ['audit', 'verify', result.audit_path])).code).toBe(0);
});

test('its transcripts replay, and its result and trail are reported', async () => {
  expect((await stage(project('project'), 'plan', ['--model', `replay/${V1}/run`])).status).toBe('planned');
  expect((await runner(V1, ['report', 'run'])).stdout).toContain(json(V1, 'run/plan.json').id);
  expect((await runner(V1, ['audit', 'show', 'run/audit.jsonl'])).stdout).toContain('write_file');
});

test('what its killed act had written is found through attempt.json, and kept', async () => {
  const root = clone(remoteOf('killed'));
  fs.cpSync(`${V1}/killed/run`, `${root}/${RUN}`, { recursive: true });
  const attempt = { ...json(V1, 'killed/run/attempt.json'), workspace: root };
  writeFiles(root, { [`${RUN}/.gitignore`]: '*\n', [`${RUN}/attempt.json`]: attempt, 'value.txt': 'fixed\n' });
  // A file that was written after the act's last event would be taken for the user's.
  fs.utimesSync(`${root}/value.txt`, 0, 0);

  const model = `replay/${scratch({ 'act.yaml': { act: Array(4).fill(finish()) } })}/act.yaml`;
  const result = await stage(root, 'continue', ['--model', model], soonAfter(V1));
  expect(result, result.summary).toMatchObject({
    status: 'succeeded',
    plan_id: attempt.plan_id,
    changed: ['value.txt'],
  });
  expect((await runner(root, ['audit', 'verify', result.audit_path])).code).toBe(0);
});

// Another digest would make every pending plan stale.
test.each(Object.entries(json(V1, 'digests.json')))('`plan %s` has the digests that it had', async (line, digests) => {
  const root = project('project', 'digests');
  const draft = { paths: line.includes('read-only') ? [] : ['value.txt'] };
  const model = `replay/${scratch({ 'plan.yaml': { plan: [submit(draft)] } })}/plan.yaml`;
  // The hooks and the optional MCP server get a 404 from this port.
  const env = { PORT: new URL((await startModelServer([])).url).port, HOOK_KEY: 'made-up', MODEL_KEY: 'made-up' };
  const { result } = await runner(root, ['plan', ...line.split(' '), '--model', model, '--dir', RUN, '--json'], env);
  expect(result).toMatchObject({ status: 'planned' });
  expect(json(root, `${RUN}/plan.json`).basis).toMatchObject(digests);
});
