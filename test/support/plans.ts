import { seal } from '../../src/plan/id.ts';

const BASIS = {
  repository: '',
  commit: 'c'.repeat(40),
  uncommitted: {},
  read: [],
  files: {},
  tree: '',
  pinned: false,
  task: '',
  policy: '',
  instructions: '',
};

export const somePlan = (fields = {}) =>
  seal({
    version: 1,
    task: 'task',
    revision: 1,
    summary: 'Fix it',
    findings: 'It is broken.',
    steps: ['Fix it'],
    commands: ['npm test'],
    paths: ['src/a.js'],
    hosts: [],
    tools: [],
    inputs: {},
    request: '',
    requested_by: [],
    checks: ['npm test'],
    evidence: [],
    risks: [],
    beyond: [],
    sandbox: 'none',
    publish: 'none',
    budget: { iterations: 150, tool_calls_per_iteration: 20, tokens: 5_000_000, minutes: 60 },
    expires: '2999-01-01T00:00:00.000Z',
    approve_with: 'runner approve task.yaml',
    basis: BASIS,
    ...fields,
  });
