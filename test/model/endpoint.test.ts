import { expect, onTestFinished, test, vi } from 'vitest';
import { resolveEndpoint } from '../../src/model/endpoint.ts';
import { keyVariable, PRESETS } from '../../src/model/presets.ts';
import { converse, open } from './setup.ts';

const resolve = (spec, env) => resolveEndpoint({ name: 'm', ...spec }, PRESETS[spec.provider], env, () => {});

test.each([
  ['anthropic', 'ANTHROPIC_API_KEY', 'api.anthropic.com'],
  ['openai', 'OPENAI_API_KEY', 'api.openai.com'],
  ['gemini', 'GEMINI_API_KEY', 'generativelanguage.googleapis.com'],
  ['groq', 'GROQ_API_KEY', 'api.groq.com'],
  ['openrouter', 'OPENROUTER_API_KEY', 'openrouter.ai'],
  ['xai', 'XAI_API_KEY', 'api.x.ai'],
])('%s sends %s to %s, and needs it', (provider, variable, host) => {
  const { url, credentials } = resolve({ provider }, { [variable]: ' key\n' });
  expect([url.protocol, url.host, credentials]).toEqual(['https:', host, { authorization: 'Bearer key' }]);
  expect(() => resolve({ provider }, { [variable]: '' })).toThrow(`${variable} is not set`);
});

test("Azure's key goes in its own header, and Ollama needs none", () => {
  const azure = { provider: 'azure', base_url: 'https://mine.openai.azure.com/openai/v1' };
  expect(resolve(azure, { AZURE_OPENAI_API_KEY: 'key' }).credentials).toEqual({ 'api-key': 'key' });
  expect(resolve({ provider: 'ollama' }, {}).credentials).toEqual({});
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
  [{ provider: 'ollama', api_key_env: 'TWO_LINES' }, /TWO_LINES holds a line break/],
])('%j is invalid', async (spec, message) => {
  await expect(open({ name: 'm', ...spec }, { env: { TWO_LINES: 'a\nb' } })).rejects.toMatchObject({
    outcome: { status: 'invalid', summary: expect.stringMatching(message) },
  });
});

test('an ambient base URL draws a warning and changes nothing', () => {
  const events = [];
  const env = { OPENAI_API_KEY: 'key', OPENAI_BASE_URL: 'https://gateway.example.org' };
  const { url } = resolveEndpoint({ provider: 'openai', name: 'm' }, PRESETS.openai, env, (e) => events.push(e));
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
