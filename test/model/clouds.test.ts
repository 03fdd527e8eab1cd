import { expect, onTestFinished, test, vi } from 'vitest';
import { resolveEndpoint } from '../../src/model/endpoint.ts';
import { PRESETS } from '../../src/model/presets.ts';
import { AWS_KEYS } from '../support/model-clouds.ts';
import { converse, READ } from './setup.ts';

const DONE = { text: 'Done.' };
const TOKEN = { TOKEN: 'made-up-token', GOOGLE_CLOUD_PROJECT: 'project' };
const JWT = 'eyJhbGciOiJub25lIn0.eyJzdWIiOiJtZSJ9.c2ln';
const BEDROCK = { provider: 'bedrock', name: 'eu.anthropic.claude-test-v1:0', price: { input: 1, output: 1 } };

test.each([
  ['bedrock', '/model/test-model/invoke-with-response-stream'],
  ['vertex', '/v1/projects/project/locations/global/publishers/anthropic/models/test-model:streamRawPredict'],
  ['foundry', '/v1/messages'],
])('%s holds a conversation at %s, with the named token alone', async (provider, path) => {
  for (const name of ['ANTHROPIC_API_KEY', 'ANTHROPIC_FOUNDRY_RESOURCE', 'AWS_BEARER_TOKEN_BEDROCK'])
    vi.stubEnv(name, 'ambient');
  vi.stubEnv('ANTHROPIC_CUSTOM_HEADERS', 'X-Extra: ambient');
  onTestFinished(() => vi.unstubAllEnvs());
  const script = [{ thinking: 'Hm', calls: [READ] }, DONE];
  const { step, requests, events } = await converse({ provider, api_key_env: 'TOKEN' }, script, { env: TOKEN });
  expect((await step()).message.calls).toMatchObject([{ name: 'read_file' }]);
  expect(await step()).toMatchObject({ message: { text: 'Done.' }, usage: { input_tokens: 100, output_tokens: 10 } });
  expect(requests[1]).toMatchObject({
    path,
    answers: ['result 0'],
    headers: { authorization: 'Bearer made-up-token' },
  });
  expect(JSON.stringify(requests[1].headers)).not.toMatch(/ambient|unused/);
  expect(events).toEqual([]);
});

test("Bedrock's signature covers the task's headers and the body as it is sent", async () => {
  const { step, requests } = await converse({ ...BEDROCK, headers: { 'x-team': 'a' } }, [DONE], { env: AWS_KEYS });
  expect((await step({ system: 'half \ud83d' })).kind).toBe('reply');
  expect(requests[0].headers.authorization).toMatch(/^AWS4.*x-team/);
  const wrong = await converse(BEDROCK, [DONE], { env: { ...AWS_KEYS, AWS_SECRET_ACCESS_KEY: 'another' } });
  expect((await wrong.step()).error).toMatch(/signature does not match/);
});

test.each([
  ['throttlingException', 'Too many tokens', 'reply'],
  ['validationException', 'Input is too long for requested model.', 'overflow'],
  ['validationException', 'Malformed', 'failure'],
])("a %s in Bedrock's stream, %j, ends in a %s", async (type, message, kind) => {
  const { step } = await converse(BEDROCK, [{ error: { type, message } }, DONE], { env: AWS_KEYS });
  expect((await step()).kind).toBe(kind);
});

test.each([
  [
    { provider: 'bedrock' },
    { AWS_DEFAULT_REGION: 'eu-west-1', AWS_BEARER_TOKEN_BEDROCK: 'k' },
    'https://bedrock-runtime.eu-west-1.amazonaws.com/',
    { authorization: 'Bearer k' },
  ],
  [
    { provider: 'vertex', api_key_env: 'TOKEN' },
    { ...TOKEN, CLOUD_ML_REGION: 'us-east5' },
    'https://us-east5-aiplatform.googleapis.com/v1',
    { authorization: 'Bearer made-up-token' },
  ],
  [
    { provider: 'foundry' },
    { ANTHROPIC_FOUNDRY_RESOURCE: 'mine', ANTHROPIC_FOUNDRY_API_KEY: 'k' },
    'https://mine.services.ai.azure.com/anthropic',
    { 'x-api-key': 'k' },
  ],
  [
    { provider: 'azure', base_url: 'https://mine.openai.azure.com/', api_key_env: 'ENTRA' },
    { ENTRA: JWT },
    'https://mine.openai.azure.com/',
    { authorization: `Bearer ${JWT}` },
  ],
  [
    { provider: 'bedrock', base_url: 'https://gateway.invalid/' },
    { AWS_BEARER_TOKEN_BEDROCK: 'k' },
    'https://gateway.invalid/',
    {},
  ],
])('%j with %j is called at %s', async (spec, env, href, credentials) => {
  const { url, auth } = await resolveEndpoint({ name: 'm', ...spec }, PRESETS[spec.provider], { env });
  expect([url.href, await auth.headers()]).toEqual([href, credentials]);
});
