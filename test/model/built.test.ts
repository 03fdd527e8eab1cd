// The clouds' SDKs and Google's library load lazily from the bundle, which tests of the source do not show.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { finish, submit } from '../support/cli.ts';
import { example, FIX, look, PLAN, RUN, shell } from '../support/example.ts';
import { planAndApprove, stage } from '../support/library.ts';
import { AWS_KEYS } from '../support/model-clouds.ts';
import { need } from '../support/programs.ts';
import { read } from '../support/scratch.ts';

test.each([
  ['bedrock', {}, AWS_KEYS],
  ['foundry', { api_key_env: 'TOKEN' }, { TOKEN: 'made-up-token' }],
])('the built library plans through %s', async (provider, model, env) => {
  const { root, say } = await example({ provider, task: { model } });
  say(PLAN);
  expect(await stage(root, 'plan', [], env)).toMatchObject({ status: 'planned', model: `${provider}/scripted` });
});

test("on Vertex, the log-in's files reach neither the model, its commands nor the patch", async (context) => {
  need(context, 'bwrap');
  const command = 'cat gha-creds-1.json oidc.txt';
  const task = { model: { api_key_env: 'TOKEN' } };
  const { root, say, requests } = await example({
    provider: 'vertex',
    task,
    policy: { sandbox: 'required' },
    files: { 'show.sh': command },
  });
  const logIn = (job) => {
    fs.writeFileSync(`${root}/gha-creds-${job}.json`, '{"type": "external_account", "audience": "planted-audience"}');
    return { ...env, GOOGLE_APPLICATION_CREDENTIALS: `${root}/gha-creds-${job}.json` };
  };
  fs.writeFileSync(`${root}/oidc.txt`, 'planted');
  const env = {
    TOKEN: 'made-up-token',
    GOOGLE_CLOUD_PROJECT: 'project',
    AWS_WEB_IDENTITY_TOKEN_FILE: `${root}/oidc.txt`,
  };
  say(submit({ paths: ['*.txt', '*.json'], commands: ['bash show.sh'] }));
  await planAndApprove(root, [], logIn(0));
  // Each job's file has another name, which must not make the plan stale.
  fs.rmSync(`${root}/gha-creds-0.json`);
  say(look('gha-creds-1.json'), look('oidc.txt'), shell('bash show.sh'), FIX, finish());
  const result = await stage(root, 'act', [], logIn(1));
  expect(result).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
  expect(result.denied.map(({ subject }) => subject)).toEqual(['gha-creds-1.json', 'oidc.txt']);
  expect(requests.at(-1).text + read(root, `${RUN}/changes.patch`)).not.toContain('planted');
});
