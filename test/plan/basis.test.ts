import { expect, test } from 'vitest';
import { differences, relevantFiles, repositoryOf } from '../../src/plan/basis.ts';

test.each([
  'https://github.com/octo/app',
  'https://x-access-token:t0ken@GitHub.com:443/octo/app.git/',
  'git@github.com:octo/app.git',
  'ssh://git@github.com/octo/app.git',
])('%s is host and path only', (remote) => expect(repositoryOf(remote)).toBe('github.com/octo/app'));

test('a broad glob gets one digest, which still tells a change', () => {
  const blobs = new Map(Array.from({ length: 1000 }, (_, n) => [`src/${n}.js`, 'old']));
  const before = relevantFiles(blobs, ['src/1.js'], ['src/**']);
  expect(Object.keys(before)).toEqual(['src/1.js', 'src/**']);
  expect(differences(before, relevantFiles(blobs.set('docs/a.md', 'new'), ['src/1.js'], ['src/**']))).toEqual([]);
  expect(differences(before, relevantFiles(blobs.set('src/9.js', 'new'), ['src/1.js'], ['src/**']))).toEqual([
    'src/**',
  ]);
});
