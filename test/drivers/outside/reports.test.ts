import fc from 'fast-check';
import { expect, test } from 'vitest';
import { presetOf } from '../../../src/drivers/outside/presets/find.ts';
import { readReports } from '../../../src/drivers/outside/reports.ts';
import { createRedactor } from '../../../src/events/redact.ts';
import { hookPointFor } from '../../../src/hooks/payload.ts';

const SECRET = 'made-up-secret-value';

function read(agent, lines, size = 7) {
  const events = [];
  const options = { agent, root: '/tree', maxCalls: 3, emit: (event) => events.push(event) };
  const reader = readReports(presetOf(agent), { ...options, redactor: createRedactor([SECRET]) });
  const text = lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n');
  for (let at = 0; at < text.length; at += size) reader.push(text.slice(at, at + size));
  return { ...reader.end(), events };
}

const geminiCall = (tool_id) => ({
  type: 'tool_use',
  tool_id,
  tool_name: 'replace',
  parameters: { file_path: '/tree/a' },
});
const geminiSays = (content) => ({ type: 'message', role: 'assistant', content, delta: true });

test("calls reach the hooks as the agent's own report, and the answer is what follows the last", () => {
  const result = { type: 'tool_result', tool_id: '1', status: 'error', output: 'No match' };
  const said = [geminiSays(`It is ${SECRET.slice(0, 9)}`), geminiSays(SECRET.slice(9))];
  const { answer, events } = read('gemini', [geminiSays('First'), 'noise', geminiCall('1'), result, ...said]);
  expect(answer).toBe('It is [REDACTED]');
  expect(events.map((event) => hookPointFor(event).details)).toMatchObject([
    { event: 'pre_tool_use', tool_id: 'edit_file', subject: 'a', reported: true },
    { event: 'post_tool_use', error: 'failed', result_preview: 'No match', reported: true },
  ]);
});

test.each([
  ['claude', { type: 'result', subtype: 'success', is_error: true, result: 'It broke' }],
  ['codex', { type: 'turn.failed', error: { message: 'It broke' } }],
  ['gemini', { type: 'result', status: 'error', error: { message: 'It broke' } }],
])("%s's own word that it failed is heard", (agent, line) => {
  expect(read(agent, [line]).failure).toBe('It broke');
});

test('a huge line is skipped, and a flood of calls ends in one warning', () => {
  const { events } = read('gemini', [geminiCall('x'.repeat(2e6)), ...[...'abcdef'].map(geminiCall)], 65_536);
  expect(events.map(({ type, call_id }) => call_id ?? type)).toEqual(['a', 'b', 'c', 'warning']);
});

test('no line makes a reader throw, or gives an event that is not marked and bounded', () => {
  const words = ['tool_use', 'tool_result', 'result', 'message', 'assistant', 'item.completed', 'file_change'];
  const keys = fc.constantFrom('type', 'message', 'content', 'item', 'changes', 'input', 'role', 'name', 'parameters');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, 1, ...words),
      fc.array(tie('value')),
      fc.dictionary(keys, tie('value')),
    ),
  }));
  const property = fc.property(
    fc.constantFrom('claude', 'codex', 'gemini'),
    fc.dictionary(keys, value),
    (agent, line) => {
      const { answer, events } = read(agent, [line], 1000);
      expect(answer).toBeTypeOf('string');
      for (const event of events.filter(({ call_id }) => call_id !== undefined)) {
        expect(event).toMatchObject({ reported: true, subject: expect.any(String), tool_id: expect.any(String) });
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
