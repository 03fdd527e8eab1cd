import { expect, test } from 'vitest';
import { runner } from '../support/cli.ts';
import { example, look, write } from '../support/example.ts';
import { stage } from '../support/library.ts';
import { git } from '../support/scratch.ts';

test('`runner ask` prints the answer, changes nothing, and leaves the approved plan to be acted on', async () => {
  const { root, say, requests, approved, fix } = await example();
  await approved();
  say(look(), write('value.txt'), { text: 'It says **broken**.' });
  expect(await runner(root, ['ask', 'task.yaml', 'What does it say?'])).toMatchObject({
    code: 0,
    stdout: 'It says **broken**.\n',
  });
  expect(requests[1].text).toContain('What does it say?');
  expect(requests[1].tools.filter((name) => /submit|question|write/.test(name))).toEqual([]);
  expect(git(root, 'status', '--short')).toBe('');

  fix();
  expect(await stage(root, 'act')).toMatchObject({ status: 'succeeded' });
});
