import { expect, it } from 'vitest';
import { createFeasibilityCheck } from '../../src/plan/feasibility.ts';
import { NO_PLAN } from '../gate/harness.ts';

const checker = (task = {}) => {
  const check = createFeasibilityCheck({ tools: [], verify: [], hosts: [], ...task });
  return (entry, hosts = []) => check({ ...NO_PLAN, commands: [entry], hosts });
};

it.each([
  ['git mv a b', 'Use move_file'],
  ['make && git commit -m *', 'no command write to .git'],
  ['apt-get -y install jq', 'system is read-only'],
])('refuses %s each time', (entry, cause) => {
  const check = checker();
  expect([check(entry), check(entry)].flat()).toEqual(Array(2).fill(expect.stringContaining(cause)));
});

it('accepts what can work', () => {
  const entries = ['git branch', 'git apply a.patch', 'cd /tmp/x && git add .', 'npm ci --offline', 'npm run install'];
  expect(entries.flatMap((entry) => checker()(entry))).toEqual([]);
  expect(checker({ tools: ['git'] })('git mv a b')).toEqual([]);
  expect(checker({ verify: ['npm ci && npm test'] })('npm ci')).toEqual([]);
  expect(checker()('npm ci', ['registry.example'])).toEqual([]);
});

it.each(['npm i left-pad', '.venv/bin/python -m pip install -e .', 'go get example.com/a@v1'])(
  'warns once of %s',
  (entry) => {
    const check = checker({ hosts: ['registry.example'] });
    expect([check(entry), check(entry)]).toEqual([[expect.stringMatching(/no hosts.*registry\.example/)], []]);
  },
);
