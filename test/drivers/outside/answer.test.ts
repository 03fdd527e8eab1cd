import { expect, test } from 'vitest';
import { readAnswer } from '../../../src/drivers/outside/answer.ts';

const block = (json) => `\`\`\`json\n${json}\n\`\`\``;

test.each([
  ['GAVE UP:', { status: 'failed' }],
  ['**GAVE UP**: no idea', { summary: 'The agent gave up: no idea' }],
  ['I looked everywhere.\n\n## GAVE UP: no idea', { summary: 'The agent gave up: no idea' }],
  ['**QUESTION**: Which?', { kind: 'asked', question: 'Which?' }],
  ['QUESTION:', { status: 'failed' }],
  ['Fix it\n\nThe log said GAVE UP: twice.', { kind: 'finished' }],
])('%j means %j', async (answer, meaning) => {
  expect(await readAnswer(answer, undefined)).toMatchObject(meaning);
});

test.each([
  [`Fix it\n${block('{"a":1}')}\nHope that helps.`, { a: 1 }, 'Fix it'],
  [`Fix it\n${block('{"a":0}')}\nOr better:\n${block('{"a":1}')}`, { a: 1 }, 'Fix it'],
  [`Fix it\n${block(JSON.stringify({ notes: block('{}') }))}`, { notes: block('{}') }, 'Fix it'],
  ['Fix it\n```json {"a":1}```', { a: 1 }, 'Fix it'],
  [block('{"a":1}'), { a: 1 }, 'The agent gave no summary.'],
  ['{\n"a":1\n}', { a: 1 }, 'The agent gave no summary.'],
  ['null', null, 'The agent gave no summary.'],
])('the output of %j is found', async (answer, output, subject) => {
  const read = await readAnswer(answer, {});
  expect([read.output, read.summary.split('\n')[0]]).toEqual([output, subject]);
});

test('an answer with no valid JSON is told so', async () => {
  expect(await readAnswer(`Fix it\n${block('{a:1}')}`, {})).toEqual({
    problems: [expect.stringContaining('valid JSON')],
  });
});
