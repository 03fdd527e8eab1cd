import path from 'node:path';
import { expect, test } from 'vitest';
import { renderAudit } from '../../src/report/audit.ts';
import { startReceiver } from '../hooks/receiver.ts';
import { jsonLines } from '../hooks/session.ts';
import { needSandbox } from '../sandbox/support.ts';
import { planAndApprove, stage } from '../support/library.ts';
import { FIXING, NEW_TEST, project, submitDiff, write } from '../support/project.ts';

test('hooks, the trail and the report follow a rehearsal, and say which tree each step was on', async (context) => {
  await needSandbox(context);
  const { url, requests } = await startReceiver();
  const hooks = {
    pre_tool_use: [{ command: '! grep -q forbidden', blocking: true }],
    post_tool_use: [{ type: 'http', url, matcher: 'write_file' }],
    on_session_end: [{ type: 'http', url: `${url}/end` }],
  };
  const { root, script, folder } = project({ rehearse: true, setup: ['true'], hooks });
  script([...FIXING, write('notes.txt', 'forbidden'), write('tests/add.sh', NEW_TEST), submitDiff()]);
  await planAndApprove(root);
  expect(await stage(root, 'act')).toMatchObject({ status: 'succeeded', changed: ['sum.sh', 'tests/add.sh'] });

  const sent = (event) => requests.map(({ body }) => body).filter((body) => body.event === event);
  expect(sent('post_tool_use')).toMatchObject(
    ['sum.sh', 'tests/add.sh'].map((subject) => ({ subject, tree: 'scratch' })),
  );
  expect(sent('session_end').map(({ stage }) => stage)).toEqual(['plan', 'approve', 'act']);

  const steps = jsonLines(folder('audit.jsonl')).filter(({ type }) => /^(tool_|step_start|check)/.test(type));
  expect(new Set(steps.map(({ tree }) => tree))).toEqual(new Set(['scratch', 'clean']));
  expect(await renderAudit(path.join(root, '.runner/task/audit.jsonl'), 'text')).toMatch(
    /write_file\("notes.txt"\) on the scratch tree\n.*declined \(hook\).*verify on a clean tree.*intact and sealed/s,
  );
  expect(folder('report.md')).toMatch(/applied exactly, with no model.*tests fail without the change/s);
  expect(folder('report.md').match(/Add in sum/g)).toHaveLength(1);
});
