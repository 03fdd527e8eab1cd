import fc from 'fast-check';
import { expect, test } from 'vitest';
import { logOf } from '../../src/agent/compaction.ts';
import { BRIEF, DONE, echo, OVERFLOW, scripted } from './scripted.ts';

const full = (text) => ({ ...echo(text), tokens: 8000 });
const purposes = (requests) => requests.map(({ purpose }) => purpose);

test('at four fifths of the window, the conversation starts again from the brief and a summary', async () => {
  const turns = [{ ...echo('EARLY'), tokens: 7900 }, full('LATE'), { text: 'SUMMARY with a SECRET' }, DONE];
  const { run, requests, events } = scripted(turns);
  expect(await run()).toMatchObject({ kind: 'finished' });
  expect(purposes(requests)).toEqual(['turn', 'turn', 'summary', 'turn']);
  expect(requests[2]).toMatchObject({ tools: [], messages: [{ text: expect.stringMatching(/EARLY.*LATE/s) }] });

  const [only, ...rest] = requests[3].messages;
  expect(rest).toEqual([]);
  expect(only.text).toMatch(new RegExp(`^${BRIEF}.*SUMMARY with a \\[REDACTED\\]`, 's'));
  expect(only.text).not.toMatch(/EARLY|LATE/);
  expect(events.filter(({ type }) => type === 'context_compacted')).toHaveLength(1);
});

test('a large result counts before the model has seen it', async () => {
  const { run, requests } = scripted([echo('x'.repeat(30_000)), { text: 'SUMMARY' }, DONE]);
  await run();
  expect(purposes(requests)).toEqual(['turn', 'summary', 'turn']);
});

test('a second summary is made from the first', async () => {
  const { run, requests } = scripted([full('a'), { text: 'FIRST' }, full('b'), { text: 'SECOND' }, DONE]);
  await run();
  expect(requests[3].messages[0].text).toContain('FIRST');
  expect(requests[4].messages[0].text).toMatch(new RegExp(`^${BRIEF}.*SECOND`, 's'));
});

test('an overflow is followed by a summary and another try', async () => {
  const { run, requests } = scripted([echo('a'), OVERFLOW, { text: 'SUMMARY' }, DONE]);
  expect(await run()).toMatchObject({ kind: 'finished' });
  expect(purposes(requests)).toEqual(['turn', 'turn', 'summary', 'turn']);
});

test.each([
  ['the brief', [OVERFLOW]],
  ['the request for a summary', [echo('a'), OVERFLOW, OVERFLOW]],
  ['the compacted conversation', [echo('a'), OVERFLOW, { text: 'SUMMARY' }, OVERFLOW]],
])('when %s overflows, the run ends with the remedy', async (_name, turns) => {
  const { run, requests } = scripted(turns);
  expect(await run()).toMatchObject({ reason: 'model', summary: expect.stringContaining('context_window') });
  expect(requests).toHaveLength(turns.length);
});

test('a summary is paid for from the budget', async () => {
  const { run, requests } = scripted([full('a'), { text: 'SUMMARY' }, DONE], { limits: { iterations: 2 } });
  expect(await run()).toMatchObject({ reason: 'limit' });
  expect(purposes(requests)).toEqual(['turn', 'summary']);
});

test('the log fills about half the window at most, and keeps its start and its end', () => {
  const sizes = fc.array(fc.nat(5000), { maxLength: 40, size: 'max' });
  const property = fc.property(sizes, fc.integer({ min: 100, max: 20_000 }), (lengths, window) => {
    const texts = ['START', ...lengths.map((length) => 'x'.repeat(length)), 'END'];
    const log = logOf(
      texts.map((text) => ({ role: 'user', text })),
      window,
    );
    expect(log.length).toBeLessThanOrEqual((window / 2) * 3 + '\n[…]\n'.length);
    expect(log).toMatch(/^runner: START.*END$/s);
  });
  fc.assert(property, { seed: 1 });
});
