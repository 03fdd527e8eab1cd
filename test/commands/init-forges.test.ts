import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { init } from '../../src/commands/init.ts';
import { loadConfig } from '../../src/config/load.ts';
import { BARE_ENV, ROOT } from '../support/cli.ts';
import { git, read, repository, scratch } from '../support/scratch.ts';

const [GITHUB, GITLAB, GITEA] = [
  '.github/workflows/runner.yml',
  '.gitlab/runner.gitlab-ci.yml',
  '.gitea/workflows/runner.yml',
];

async function initialise(origin, files = {}, forge?) {
  const cwd = repository(files);
  git(cwd, 'remote', 'add', 'origin', origin);
  const env = { ...BARE_ENV, HOME: scratch() };
  return {
    cwd,
    ...(await init({ cwd, forge, env, installation: `${cwd}/none`, resolver: async () => ['93.184.216.34'] })),
  };
}

test.each([
  ['git@github.com:acme/shop.git', { '.gitlab-ci.yml': '' }, GITHUB],
  ['https://gitlab.corp.example/acme/shop.git', { '.github/x': '' }, GITLAB],
  ['git@git.example:acme/web/shop.git', {}, GITLAB],
  ['git@git.example:acme/shop.git', { '.gitlab-ci.yml': '' }, GITLAB],
  ['ssh://git@gitea.example:2222/acme/shop.git', {}, GITEA],
  ['git@git.example:acme/shop.git', { '.gitea/workflows/ci.yml': '' }, GITEA],
  ['https://gitea.example/acme/shop.git', { '.github/workflows/ci.yml': '' }, GITHUB],
])('origin %s with %j gets %s', async (origin, files, pipeline) => {
  const { cwd, written, summary } = await initialise(origin, files);
  expect(written[2]).toBe(pipeline);
  expect(read(cwd, pipeline)).toContain(written[0]);
  expect(read(cwd, pipeline).includes('secrets.RUNNER_TOKEN')).toBe(summary.includes('RUNNER_TOKEN'));
  expect((await loadConfig({ task: written[0], cwd, env: {} })).warnings).toEqual([]);
  expect(parse(read(cwd, written[1])).paths.protected).toContain(pipeline.replace(/\/.*/, '/**'));
});

test('an origin that tells nothing gets the files for GitHub and the flag for others', async () => {
  expect((await initialise('git@git.example:acme/shop.git')).summary).toContain('--forge gitlab');
  expect((await initialise('git@git.example:acme/shop.git', {}, 'gitea')).written).toContain(GITEA);
});

test("GitLab's job is the example one, and a pipeline that is there is left to its owner", async () => {
  const { cwd } = await initialise('git@gitlab.com:acme/shop.git');
  expect(read(cwd, GITLAB)).toBe(read(ROOT, 'examples/gitlab/runner.gitlab-ci.yml'));
  expect(parse(read(cwd, '.gitlab-ci.yml'))).toEqual({ include: [{ local: GITLAB }] });
  const { kept, summary } = await initialise('git@gitlab.com:acme/shop.git', { '.gitlab-ci.yml': 'deploy: {}' });
  expect(kept).toEqual(['.gitlab-ci.yml']);
  expect(summary).toMatch(/Add `include: .*keep your other jobs out/);
});
