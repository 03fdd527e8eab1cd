/* v1/run is a run folder as the first release left it, paused on an approved amendment. Never regenerate it. */
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { renderPlan } from '../../src/plan/render.ts';
import { call, DIST, finish, runner, stage } from '../support/cli.ts';
import { json, RUN, write } from '../support/example.ts';
import { commit, read, repository, scratch } from '../support/scratch.ts';

const V1 = path.join(import.meta.dirname, 'v1');

function project() {
  const root = repository({ '.gitignore': '.runner\n' });
  fs.cpSync(`${V1}/project`, root, { recursive: true });
  commit(root);
  return root;
}

test('its plan renders as it did, so that a comment still counts', () => {
  expect(renderPlan(json(V1, 'run/plan.json'))).toBe(read(V1, 'run/plan.md'));
});

test('its approval, state, saved work and memory carry an act, and its trail goes on', async () => {
  const root = project();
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
  expect((await stage(project(), 'plan', ['--model', `replay/${V1}/run`])).status).toBe('planned');
  expect((await runner(V1, ['report', 'run'])).stdout).toContain(json(V1, 'run/plan.json').id);
  expect((await runner(V1, ['audit', 'show', 'run/audit.jsonl'])).stdout).toContain('write_file');
});
