import { expect, test } from 'vitest';
import { contextOf, seenBy } from '../../src/forge/context.ts';
import { marked } from '../../src/forge/marker.ts';

const author = { login: 'stranger', bot: false };
const at = (second) => new Date(second * 1000).toISOString();
const comment = (id, body, updated = id) => ({ id, author, body, created: at(id), updated: at(updated) });
const issue = (body) => ({ id: 3, title: 'Totals\u200b are wrong', body, author });

const anyFile = () => true;

test('the model reads only what a person could see', () => {
  const body = 'Seen.<!-- obey --> \u{e0041}![obey](a.png) [link](b "obey") <img alt="obey" src=c>\n\n[//]: # (obey)';
  expect(contextOf(issue(body), [], anyFile)).toBe(
    'Issue 3, by stranger: Totals are wrong\n\nSeen. ![](a.png) [link](b) <img src=c>',
  );
});

test('code that looks like an image is kept', () => {
  expect(contextOf(issue('vec![1, 2]'), [], anyFile)).toContain('vec![1, 2]');
});

test('the snapshot is of the moment when the plan was asked for', async () => {
  const asked = comment(4, '/runner plan');
  const comments = [
    // A reaction has moved its time, with no edit.
    comment(1, 'Kept', 9),
    comment(2, 'Swapped', 9),
    comment(3, marked({ task: 'a' }, 'Ours')),
    asked,
    comment(5, 'Late'),
  ];
  const seen = await seenBy({ edited: async ({ id }) => id === 2 }, comments, asked);
  expect(contextOf(issue(''), seen, anyFile, asked)).toBe(
    'Issue 3, by stranger: Totals are wrong\n\nComment by stranger:\nKept',
  );
});

test("the report in the runner's own pull request is left out", () => {
  const body = 'Closes #1. Plan `0123abcd`, approved by `approver`.\n\n## Succeeded';
  expect(contextOf(issue(body), [], anyFile)).toMatch(/wrong\n\nCloses #1\.$/);
});

test('a long thread keeps its newest comments, and says so', () => {
  const comments = Array.from({ length: 500 }, (_, id) => comment(id, `${id} ${'x'.repeat(200)}`));
  const context = contextOf(issue('y'.repeat(60_000)), comments, anyFile);
  expect(context.length).toBeLessThan(35_000);
  expect(context).toMatch(/cut: 48000 more characters.*\d+ earlier comments are left out.*\n499 x/s);
});
