import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { need } from '../support/programs.ts';
import { read, repository } from '../support/scratch.ts';

const ROOT = path.resolve(import.meta.dirname, '../..');
const names = fs.readdirSync(path.join(ROOT, 'examples/github')).filter((name) => name.endsWith('.yml'));
const example = (name) => read(ROOT, `examples/github/${name}`);

test('actionlint accepts every example, against the inputs and outputs of action.yml', (context) => {
  need(context, 'actionlint');
  const workflows = names.map((name) => [
    `.github/workflows/${name}`,
    example(name).replaceAll('OWNER/gated-runner@v1', './'),
  ]);
  const root = repository({
    ...Object.fromEntries(workflows),
    'action.yml': read(ROOT, 'action.yml'),
    'dist/action.js': '',
  });
  expect(spawnSync('actionlint', { cwd: root, encoding: 'utf8' })).toMatchObject({ stdout: '', stderr: '', status: 0 });
});

test.each(names)('%s names its permissions, leaves no token on disk, and has its task beside it', (name) => {
  const { permissions, jobs } = parse(example(name));
  expect(permissions).toBeTypeOf('object');
  for (const step of Object.values(jobs).flatMap((job) => job.steps)) {
    if (step.uses?.startsWith('actions/checkout')) expect(step.with['persist-credentials']).toBe(false);
    if (step.with?.task) expect(example(`tasks/${path.basename(step.with.task)}`)).toContain('prompt:');
  }
});

test('in the split, no job has both the model and a write token', () => {
  const jobs = Object.values(parse(example('split.yml')).jobs).map((job) => JSON.stringify(job));
  expect(jobs.map((job) => [job.includes('secrets.'), job.includes('"write"')])).toEqual([
    [false, true],
    [true, false],
    [false, true],
  ]);
});
