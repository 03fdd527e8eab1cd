import { expect, it } from 'vitest';
import { risksOf } from '../../src/plan/risks.ts';

const risks = (scope, checks = []) => risksOf({ commands: [], paths: [], hosts: [], tools: [], ...scope }, checks);

it('has nothing to say of a narrow plan', () => {
  expect(
    risks(
      {
        commands: ['npm test -- *', 'rm -f tmp/*', 'node --test *', 'python -m pytest *'],
        paths: ['src/latest.ts'],
      },
      ['npm test'],
    ),
  ).toEqual([]);
});

it.each([
  [{ paths: ['src/sum.test.ts'] }, 'edit tests: src/sum.test.ts'],
  [{ paths: ['.gitlab-ci.yml'] }, 'edit CI files'],
  [{ paths: ['tools/*.sh'], commands: ['cd tools && bash gen.sh'] }, 'also runs: tools/gen.sh'],
  [{ paths: ['package.json'] }, 'also runs: package.json'],
  [{ paths: ['src/**'] }, 'broad globs: src/**'],
  [{ commands: ['make *'] }, 'any arguments to: make *'],
  ...['cd tmp && rm -f *', 'sed -i *', "sed -i 's/a/b/' *", 'cp -r a *', 'chmod +x *', 'git rm -r *'].map((entry) => [
    { commands: [entry] },
    `may change any file with: ${entry}`,
  ]),
  ...['npx *', 'node -e *', 'python3 -m *', 'bash -c *', 'uv run *', 'timeout 60 *', 'env A=b *', 'find . *'].map(
    (entry) => [{ commands: [entry] }, `any code with: ${entry}`],
  ),
  [{ commands: ['npm test && npm publish'] }, 'publishes a package'],
  [{ hosts: ['example.com'] }, 'network: example.com'],
  [{ commands: ['git reset --hard'] }, 'discards uncommitted changes'],
])('notes %j', (scope, note) => {
  expect(risks(scope, ['npm test'])).toEqual([expect.stringContaining(note)]);
});
