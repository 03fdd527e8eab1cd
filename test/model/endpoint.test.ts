import { expect, onTestFinished, test, vi } from 'vitest';
import { resolveEndpoint } from '../../src/model/endpoint.ts';
import { keyVariable, PRESETS } from '../../src/model/presets.ts';
import { converse, open } from './setup.ts';

async function resolve(spec, env, emit = () => {}) {
  const { url, auth } = await resolveEndpoint({ name: 'm', ...spec }, PRESETS[spec.provider], { env, emit });
  return { url, credentials: await auth.headers() };
}

test.each([
  ['anthropic', 'ANTHROPIC_API_KEY', 'api.anthropic.com'],
  ['openai', 'OPENAI_API_KEY', 'api.openai.com'],
  ['gemini', 'GEMINI_API_KEY', 'generativelanguage.googleapis.com'],
  ['groq', 'GROQ_API_KEY', 'api.groq.com'],
  ['openrouter', 'OPENROUTER_API_KEY', 'openrouter.ai'],
  ['xai', 'XAI_API_KEY', 'api.x.ai'],
])('%s sends %s to %s, and needs it', async (provider, variable, host) => {
  const { url, credentials } = await resolve({ provider }, { [variable]: ' key\n' });
  expect([url.protocol, url.host, credentials]).toEqual(['https:', host, { authorization: 'Bearer key' }]);
  await expect(resolve({ provider }, { [variable]: '' })).rejects.toThrow(`${variable} is not set`);
});

test("Azure's key goes in its own header, and Ollama needs none", async () => {
  const azure = { provider: 'azure', base_url: 'https://mine.openai.azure.com/openai/v1' };
  expect((await resolve(azure, { AZURE_OPENAI_API_KEY: 'key' })).credentials).toEqual({ 'api-key': 'key' });
  expect((await resolve({ provider: 'ollama' }, {})).credentials).toEqual({});
});

test.each([
  ['openai', 'https://api.openai.com/v1/', 'OPENAI_API_KEY'],
  ['openai', 'http://api.openai.com/v1', undefined],
  ['openai', 'https://api.openai.com.example.org/v1', undefined],
  ['openai', 'https://api.openai.com@example.org/v1', undefined],
  ['azure', 'https://mine.openai.azure.com.example.org/v1', undefined],
  ['openai-compatible', 'https://api.openai.com/v1', undefined],
])('%s at %s gets the key in %s', (provider, base_url, variable) => {
  expect(keyVariable({ provider, name: 'm', base_url })).toBe(variable);
});

test.each([
  [{ provider: 'azure' }, /Set model\.base_url/],
  [{ provider: 'openai-compatible', base_url: 'localhost:8080' }, /http or https URL/],
  [{ provider: 'openai-compatible', base_url: 'https://me:word@example.org' }, /may not hold a password/],
  [{ provider: 'ollama', headers: { 'x-team': '${TWO_LINES}' } }, /model\.headers\.x-team holds a line break/],
  [{ provider: 'ollama', headers: { 'x-team': '${TEAM}' } }, /TEAM is not set/],
  [{ provider: 'ollama', api_key_env: 'TWO_LINES' }, /TWO_LINES holds a line break/],
])('%j is invalid', async (spec, message) => {
  await expect(open({ name: 'm', ...spec }, { env: { TWO_LINES: 'a\nb' } })).rejects.toMatchObject({
    outcome: { status: 'invalid', summary: expect.stringMatching(message) },
  });
});

test('an ambient base URL draws a warning and changes nothing', async () => {
  const events = [];
  const env = { OPENAI_API_KEY: 'key', OPENAI_BASE_URL: 'https://gateway.example.org' };
  const { url } = await resolve({ provider: 'openai' }, env, (e) => events.push(e));
  expect(url.host).toBe('api.openai.com');
  expect(events).toEqual([{ type: 'warning', message: expect.stringContaining('OPENAI_BASE_URL is ignored') }]);
});

test.each(['anthropic', 'openai', 'openai-compatible'])('%s sends another URL only a named key', async (provider) => {
  const env = { MINE: 'named', ANTHROPIC_AUTH_TOKEN: 'ambient', OPENAI_ORG_ID: 'ambient' };
  for (const vendor of ['ANTHROPIC', 'OPENAI']) {
    env[`${vendor}_API_KEY`] = 'ambient';
    env[`${vendor}_CUSTOM_HEADERS`] = 'X-Extra: ambient\nAuthorization: ambient';
  }
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());

  const keyless = await converse({ provider }, [{ status: 401 }], { env });
  expect((await keyless.step()).error).toMatch(/No key was sent.*model\.api_key_env/);
  expect(JSON.stringify(keyless.requests[0].headers)).not.toMatch(/ambient|authorization|api-key/);

  const named = await converse({ provider, api_key_env: 'MINE' }, [{ text: 'Hi' }], { env });
  await named.step();
  expect(named.requests[0].headers.authorization).toBe('Bearer named');
  expect(JSON.stringify(named.requests[0].headers)).not.toContain('ambient');
});

test.each(['anthropic', 'openai', 'openai-compatible'])("%s sends the task's headers", async (provider) => {
  const headers = { 'X-Api-Key': '${KEY}', 'X-Team': 'platform' };
  const { step, requests } = await converse({ provider, headers }, [{ status: 401 }], { env: { KEY: 'key' } });
  expect((await step()).error).toMatch(/Check the key in model\.headers\.X-Api-Key/);
  expect(requests[0].headers).toMatchObject({ 'x-api-key': 'key', 'x-team': 'platform' });
  expect(requests[0].headers.authorization).toBeUndefined();
});

test('a key that spans workspaces is told of the header, and works with it', async () => {
  const error = { type: 'invalid_request_error', message: 'This key needs a workspace.' };
  const script = ({ headers }) =>
    headers['anthropic-workspace-id'] === 'w1' ? { text: 'Hi' } : { status: 400, error };
  const ask = async (spec) =>
    (await converse({ provider: 'anthropic', api_key_env: 'K', ...spec }, script, { env: { K: 'k', W: 'w1' } })).step();
  expect((await ask({})).error).toContain('headers: { anthropic-workspace-id: ID }');
  expect((await ask({ headers: { 'anthropic-workspace-id': '${W}' } })).kind).toBe('reply');
});
