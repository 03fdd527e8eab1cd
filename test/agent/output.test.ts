import { expect, test } from 'vitest';
import { finishWith } from '../../src/agent/output.ts';
import { loadConfig } from '../../src/config/load.ts';
import { outputProblems } from '../../src/config/output.ts';
import { outputsOf } from '../../src/report/outputs.ts';
import { call } from '../support/cli.ts';
import { example, FIX } from '../support/example.ts';
import { stage } from '../support/library.ts';
import { scratch } from '../support/scratch.ts';
import { serve } from '../tools/serve.ts';

const SCHEMA = {
  type: 'object',
  properties: { label: { $ref: '#/$defs/label' }, notes: { type: 'string' } },
  required: ['label'],
  additionalProperties: false,
  $defs: { label: { enum: ['bug', 'question'] } },
};

const answer = (output) => call('finish', { summary: 'Done', output });
const withOutput = (task) => example({ task: { output: 'answer.json', ...task }, files: { 'answer.json': SCHEMA } });

test('a value that does not fit goes back, and one that does reaches the result, the outputs and the webhook', async () => {
  const hook = await serve(() => ({}));
  const hooks = { on_session_end: [{ type: 'http', url: hook.url }] };
  const { root, say, requests } = await withOutput({ verify: [], hooks });
  const output = { label: 'bug', notes: `${'long\n'.repeat(1000)}[REDACTED]` };
  say(answer({ label: 'urgent' }), answer({ ...output, notes: output.notes.replace('[REDACTED]', 'planted-123') }));
  const result = await stage(root, 'plan', [], { MY_TOKEN: 'planted-123' });
  expect(requests[1].answers[0]).toContain(
    'output/label must be equal to one of the allowed values: ["bug","question"]',
  );
  expect(result).toMatchObject({ status: 'no_changes', output });
  expect(JSON.parse(outputsOf(result).output)).toEqual(output);
  expect(hook.requests[0].json.output).toEqual(output);
});

test('an act gives the value that came with the work that passed, and none if it fails', async () => {
  const passing = await withOutput();
  await passing.approved();
  passing.say(answer({ label: 'question' }), FIX, answer({ label: 'bug' }));
  expect(await stage(passing.root, 'act')).toMatchObject({ status: 'succeeded', output: { label: 'bug' } });

  const failing = await withOutput();
  await failing.approved();
  failing.say(['a', 'b', 'c'].map((notes) => answer({ label: 'bug', notes })));
  const result = await stage(failing.root, 'act');
  expect([result.reason, outputsOf(result).output]).toEqual(['verify', '']);
});

test.each([
  [SCHEMA, { output: '{"label": "bug"}' }, { stop: { output: { label: 'bug' } } }],
  [{ type: 'string' }, { output: '12' }, { stop: { output: '12' } }],
  [{ type: 'boolean' }, { output: false }, { stop: { output: false } }],
  [{ type: 'null' }, { output: null }, { stop: { output: null } }],
  [SCHEMA, { output: '{"label": "urgent"}' }, { outcome: expect.stringContaining('output/label must be') }],
  [SCHEMA, {}, { error: true, outcome: 'output is missing.' }],
  [SCHEMA, { gave_up: true }, { stop: { reason: 'incomplete' } }],
])('finish for %j takes %j', async (schema, input, expected) => {
  const tool = finishWith(schema);
  expect(await tool.run(tool.input.parse({ summary: 'Done', ...input }))).toMatchObject(expected);
});

test("the schema's references still resolve inside the tool's parameters", () => {
  const fits = (label) =>
    outputProblems(finishWith(SCHEMA).parameters, { summary: 'Done', output: { label } }).length === 0;
  expect([fits('bug'), fits('urgent')]).toEqual([true, false]);
});

test.each([
  [
    { $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'string' }] },
    [1],
    /output\/0 must be string/,
  ],
  [{ format: 'date' }, 'soon', /must match format "date"/],
  [{}, 'x'.repeat(100_000), /under 100000 characters/],
])('%j refuses a value', (schema, value, problem) => {
  expect(outputProblems(schema, value).join()).toMatch(problem);
});

test("the schema is checked when the task loads, is part of the task's digest, and is guarded", async () => {
  const task = { prompt: 'Go.', model: 'ollama/m', output: 'answer.json' };
  const load = (files) => loadConfig({ task: 'task.json', cwd: scratch({ 'task.json': task, ...files }), env: {} });
  await expect(load({})).rejects.toThrow(/task\.json:\d+:\d+.*answer\.json/s);
  await expect(load({ 'answer.json': { type: 'text' } })).rejects.toThrow(/answer\.json is not a usable JSON Schema/);
  const [one, other] = await Promise.all([SCHEMA, {}].map((schema) => load({ 'answer.json': schema })));
  expect(one.digests.task).not.toBe(other.digests.task);
  expect(one.files).toContainEqual(expect.stringMatching(/answer\.json$/));
});
