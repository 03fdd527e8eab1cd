import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startIdentityServer } from '../support/model-identity.ts';
import { startModelServer } from '../support/model-server.ts';
import { scratch } from '../support/scratch.ts';
import { open, requestOf } from './setup.ts';

const ANTHROPIC = { ANTHROPIC_FEDERATION_RULE_ID: 'rule', ANTHROPIC_ORGANIZATION_ID: 'organization' };
const OPENAI = { OPENAI_IDENTITY_PROVIDER_ID: 'provider', OPENAI_SERVICE_ACCOUNT_ID: 'account' };
const ENTRA = { AZURE_CLIENT_ID: 'client', AZURE_TENANT_ID: 'tenant', ANTHROPIC_FOUNDRY_RESOURCE: 'mine' };
const AZURE = { provider: 'azure', base_url: 'https://mine.openai.azure.com/openai/v1' };

/** What google-github-actions/auth leaves. */
function google({ url, env }) {
  const headers = { Authorization: `Bearer ${env.ACTIONS_ID_TOKEN_REQUEST_TOKEN}` };
  const root = scratch({
    'gha-creds-1.json': {
      type: 'external_account',
      audience: '//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/p/providers/p',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: `${url}/sts/v1/token`,
      credential_source: {
        url: `${url}/oidc?audience=google`,
        headers,
        format: { type: 'json', subject_token_field_name: 'value' },
      },
    },
  });
  return { GOOGLE_APPLICATION_CREDENTIALS: `${root}/gha-creds-1.json`, GOOGLE_CLOUD_PROJECT: 'project' };
}

async function keyless(spec, variables, script = () => ({ text: 'Hi' })) {
  const { url, requests } = await startModelServer(script);
  const identity = await startIdentityServer(url);
  const env = {
    HOME: scratch(),
    ...identity.env,
    ...(typeof variables === 'function' ? variables(identity) : variables),
  };
  const secrets = [];
  const redactor = { add: (secret) => secrets.push(secret) };
  const { model } = await open(
    { name: 'm', price: { input: 1, output: 1 }, ...spec },
    { env, redactor, fetch: identity.fetch },
  );
  const sent = () => requests.map(({ headers }) => headers.authorization);
  return { ...identity, requests, secrets, sent, ask: () => model.complete(requestOf()) };
}

function skipMinutes(minutes) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + minutes * 60_000 });
  onTestFinished(() => vi.useRealTimers());
}

describe.each([
  [{ provider: 'anthropic' }, ANTHROPIC],
  [{ provider: 'openai' }, OPENAI],
  [AZURE, ENTRA],
  [{ provider: 'foundry' }, ENTRA],
  [{ provider: 'vertex' }, google],
])('$provider without a key', (spec, variables) => {
  test('shares one token, has it redacted, and renews it before it expires', async () => {
    const { ask, sent, secrets, issued } = await keyless(spec, variables);
    expect(await Promise.all([ask(), ask()])).toMatchObject([{ kind: 'reply' }, { kind: 'reply' }]);
    skipMinutes(59);
    await ask();
    expect(sent()).toEqual([1, 1, 2].map((number) => `Bearer access-token-${number}`));
    expect(secrets).toEqual(expect.arrayContaining(issued));
  });

  test("sends no token to a URL that is not the vendor's", async () => {
    const { ask, sent, issued } = await keyless({ ...spec, base_url: 'https://gateway.invalid/v1' }, variables);
    await ask();
    expect([sent(), issued]).toEqual([[undefined], []]);
  });
});

test('a refused token is replaced once', async () => {
  const { ask, sent, requests } = await keyless({ provider: 'anthropic' }, ANTHROPIC, () => ({ status: 401 }));
  expect((await ask()).error).toMatch(/HTTP 401.*ANTHROPIC_FEDERATION_RULE_ID/);
  expect(sent()).toEqual(['Bearer access-token-1', 'Bearer access-token-2']);
  expect(requests[0].headers['anthropic-beta']).toBe('oauth-2025-04-20');
});

test('a token that cannot be renewed serves to its end, and then the reason is given', async () => {
  const file = `${scratch({ token: '' })}/token`;
  const { ask, url, env } = await keyless(
    { provider: 'anthropic' },
    { ...ANTHROPIC, ANTHROPIC_IDENTITY_TOKEN_FILE: file },
  );
  const headers = { authorization: `Bearer ${env.ACTIONS_ID_TOKEN_REQUEST_TOKEN}` };
  const { value } = await (await fetch(`${url}/oidc?audience=https://api.anthropic.com`, { headers })).json();
  fs.writeFileSync(file, `${value}\n`);
  await ask();
  skipMinutes(59);
  expect((await ask()).kind).toBe('reply');
  skipMinutes(2);
  expect((await ask()).error).toMatch(/no access token could be obtained: HTTP 401: jti_reused/);
});

test("Google's refusal is final, and says why", async () => {
  const wrong = (identity) => google({ ...identity, env: { ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'wrong' } });
  const { ask } = await keyless({ provider: 'vertex' }, wrong);
  expect((await ask()).error).toMatch(/failed: no access token could be obtained: HTTP 401.*gha-creds-1\.json/);
});

test("a Google service account's key is exchanged for a token", async () => {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const key = {
    type: 'service_account',
    client_email: 'ci@example.com',
    private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
  };
  const env = {
    GOOGLE_APPLICATION_CREDENTIALS: `${scratch({ 'key.json': key })}/key.json`,
    GOOGLE_CLOUD_PROJECT: 'project',
  };
  const { ask, sent } = await keyless({ provider: 'vertex' }, env);
  await ask();
  expect(sent()).toEqual(['Bearer access-token-1']);
});

test('a key wins over federation', async () => {
  const { ask, sent } = await keyless({ provider: 'openai' }, { ...OPENAI, OPENAI_API_KEY: 'key' });
  await ask();
  expect(sent()).toEqual(['Bearer key']);
});

test('the session that azure/login leaves gives a token', async () => {
  const az = `#!/bin/sh\ncase "$*" in *https://ai.azure.com/.default*) echo '{"accessToken": "from-az"}';; esac\n`;
  const HOME = scratch({ '.azure/azureProfile.json': {}, 'bin/az': az });
  fs.chmodSync(`${HOME}/bin/az`, 0o755);
  const { ask, sent } = await keyless(AZURE, { HOME, PATH: `${HOME}/bin` });
  await ask();
  expect(sent()).toEqual(['Bearer from-az']);
});

test.each([
  [{ provider: 'anthropic' }, ANTHROPIC, /no OIDC token.*id-token: write/],
  [{ provider: 'anthropic' }, { ANTHROPIC_FEDERATION_RULE_ID: 'rule' }, /also needs ANTHROPIC_ORGANIZATION_ID/],
  [{ provider: 'openai' }, { ...OPENAI, OPENAI_IDENTITY_TOKEN_FILE: '/no/such/file' }, /does not exist/],
  [{ provider: 'bedrock' }, {}, /needs a region\. Set AWS_REGION/],
  [{ provider: 'bedrock' }, { AWS_REGION: 'example.invalid/' }, /AWS_REGION is not the name of a region/],
  [{ provider: 'bedrock' }, { AWS_REGION: 'eu-west-1' }, /configure-aws-credentials/],
  [{ provider: 'vertex' }, {}, /needs a project/],
  [{ provider: 'vertex' }, { GOOGLE_CLOUD_PROJECT: 'p' }, /google-github-actions\/auth/],
  [
    { provider: 'vertex' },
    { GOOGLE_CLOUD_PROJECT: 'p', GOOGLE_APPLICATION_CREDENTIALS: '/gone' },
    /after the checkout/,
  ],
  [{ provider: 'foundry' }, {}, /Set ANTHROPIC_FOUNDRY_RESOURCE/],
  [AZURE, {}, /AZURE_OPENAI_API_KEY is not set.*azure\/login/],
])('%j with %j is invalid', async (spec, env, message) => {
  await expect(open({ name: 'm', ...spec }, { env: { HOME: scratch(), ...env } })).rejects.toMatchObject({
    outcome: { status: 'invalid', summary: expect.stringMatching(message) },
  });
});

test('a federated token is not told to send a workspace header, which it cannot take', async () => {
  const error = { type: 'invalid_request_error', message: 'This token needs a workspace.' };
  const { ask } = await keyless({ provider: 'anthropic' }, ANTHROPIC, () => ({ status: 400, error }));
  expect((await ask()).error).toMatch(/set ANTHROPIC_WORKSPACE_ID\.$/);
});
