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

/** A patch, as a plan carries it, that adds files given as `{ name: lines }`. */
export function newFiles(files) {
  const parts = Object.entries(files).flatMap(([name, lines]) => [
    `diff --git a/${name} b/${name}\nnew file mode 100644\n--- /dev/null\n+++ b/${name}\n@@ -0,0 +1,${lines.length} @@\n`,
    ...lines.map((line) => `+${line}\n`),
  ]);
  return Buffer.from(parts.join('')).toString('base64');
}

export const rehearsedPlan = (files, fields = {}) =>
  somePlan({
    renderer: 2,
    steps: [],
    commands: [],
    sandbox: 'bubblewrap',
    paths: Object.keys(files),
    evidence: [{ command: 'npm test', exit_code: 0, output: '1 passed' }],
    rehearsal: { checks: [{ command: 'npm test', exit_code: 0, output: '2 passed' }] },
    work: {
      digest: 'd',
      files: Object.keys(files),
      lines: Object.values(files).flat().length,
      note: '',
      patch: newFiles(files),
    },
    ...fields,
  });
