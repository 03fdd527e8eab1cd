import { expect, it } from 'vitest';
import { risksOf } from '../../src/plan/risks.ts';

const risks = (scope, checks = []) => risksOf({ commands: [], paths: [], hosts: [], tools: [], ...scope }, checks);

it('has nothing to say of a narrow plan', () => {
  expect(risks({ commands: ['npm test -- *'], paths: ['src/latest.ts'] }, ['npm test'])).toEqual([]);
});

it.each([
  [{ paths: ['src/sum.test.ts'] }, 'edit tests: src/sum.test.ts'],
  [{ paths: ['.gitlab-ci.yml'] }, 'edit CI files'],
  [{ paths: ['tools/*.sh'], commands: ['cd tools && bash gen.sh'] }, 'also runs: tools/gen.sh'],
  [{ paths: ['package.json'] }, 'also runs: package.json'],
  [{ paths: ['src/**'] }, 'broad globs: src/**'],
  [{ commands: ['npx *'] }, 'any arguments to: npx *'],
  [{ hosts: ['example.com'] }, 'network: example.com'],
  [{ commands: ['git reset --hard'] }, 'discards uncommitted changes'],
])('notes %j', (scope, note) => {
  expect(risks(scope, ['npm test'])).toEqual([expect.stringContaining(note)]);
});
