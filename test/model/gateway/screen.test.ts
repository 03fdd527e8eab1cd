import fc from 'fast-check';
import { expect, test } from 'vitest';
import { apisOf } from '../../../src/model/gateway/apis.ts';
import { screenRequest } from '../../../src/model/gateway/screen.ts';
import { PRESETS } from '../../../src/model/presets.ts';

const PATHS = {
  anthropic: '/v1/messages',
  openai: '/v1/responses',
  groq: '/v1/chat/completions',
  gemini: '/v1beta/models/m:streamGenerateContent',
};

function screen(provider, body, path = PATHS[provider], more = {}) {
  const apis = apisOf({ spec: { provider }, preset: PRESETS[provider] });
  const rules = { apis, modelFor: (name) => ({ m: 'm', helper: 'm' })[name], ...more };
  return screenRequest(rules, path, typeof body === 'string' ? body : JSON.stringify({ model: 'm', ...body }));
}

const saying = (...content) => ({ messages: [{ role: 'user', content }] });
const URL = 'https://example.invalid/?secret';

test.each([
  ['anthropic', { tools: [{ type: 'web_search_20250305', name: 'web_search' }] }, 'web_search_20250305'],
  ['anthropic', { tools: [{ type: 'not_invented_yet' }] }, 'runs at the provider'],
  ['anthropic', saying({ tool: { type: 'tool_definition', definition: { type: 'web_fetch_1' } } }), 'web_fetch_1'],
  ['anthropic', saying({ type: 'tool_result', content: [{ source: { type: 'url', url: URL } }] }), 'would fetch'],
  ['anthropic', { mcp_servers: [{ name: 'x' }] }, 'mcp_servers'],
  ['anthropic', { fallbacks: [{ model: 'other' }] }, 'fallbacks'],
  ['anthropic', { model: 'other' }, "not the task's model"],
  ['anthropic', '{"model":"m","model":"other"}', "not the task's model"],
  ['anthropic', '[]', 'not a JSON object'],
  ['openai', { tools: [{ type: 'web_search' }] }, 'web_search'],
  ['openai', { tools: [{ type: 'shell', environment: { type: 'container_auto' } }] }, 'shell'],
  [
    'openai',
    { input: [{ type: 'additional_tools', tools: [{ type: 'namespace', tools: [{ type: 'mcp' }] }] }] },
    'mcp',
  ],
  ['openai', { input: [{ content: [{ type: 'input_file', file_url: URL }] }] }, 'would fetch'],
  ['openai', { background: true }, 'background'],
  ['groq', { tools: [{ type: 'browser_search' }] }, 'browser_search'],
  ['groq', { web_search_options: {} }, 'web_search_options'],
  ['groq', saying({ type: 'image_url', image_url: { url: URL } }), 'would fetch'],
  ['groq', saying({ type: 'file', file: { file_data: URL } }), 'would fetch'],
  ['gemini', { tools: [{ functionDeclarations: [], googleSearch: {} }] }, 'googleSearch'],
  ['gemini', { tools: { url_context: {} } }, 'url_context'],
  ['gemini', { contents: [{ parts: [{ fileData: { fileUri: URL } }] }] }, 'would fetch'],
])('%s: %j is refused', (provider, body, why) => {
  expect(screen(provider, body)).toEqual({ status: 400, refusal: expect.stringContaining(why) });
});

test.each([
  ['anthropic', '/v1/messages/batches'],
  ['anthropic', '/v1/messages/../files'],
  ['anthropic', '/v1/responses'],
  ['anthropic', 'http://example.invalid/v1/messages'],
  ['openai', '/v1/responses/resp_1/cancel'],
  ['openai', PATHS.gemini],
])('%s: the path %s is refused', (provider, path) => {
  expect(screen(provider, {}, path).status).toBe(404);
});

test.each([
  [
    'anthropic',
    { tools: [{ name: 'fetch', input_schema: { properties: { tools: {}, url: 'x' } } }, { type: 'bash_1' }] },
  ],
  ['anthropic', saying({ type: 'tool_use', input: { url: URL, tools: ['a'] } }, { type: 'text', text: URL })],
  ['openai', { tools: [{ type: 'custom' }, { type: 'tool_search', execution: 'client' }] }],
  ['openai', { input: [{ content: [{ type: 'input_image', image_url: 'data:image/png;base64,AA' }] }] }],
  [
    'gemini',
    { tools: [{ functionDeclarations: [] }], contents: [{ parts: [{ functionCall: { args: { url: URL } } }] }] },
  ],
])('%s: %j passes as it is', (provider, body) => {
  expect(screen(provider, body).body).toMatchObject(body);
});

test("an unknown field is left out, a stand-in model is named, and the task's cap on output holds", () => {
  const capped = (provider, body, path) => screen(provider, body, path, { max_output_tokens: 50 });
  expect(capped('anthropic', { model: 'helper', max_tokens: 99, search: true })).toMatchObject({
    body: expect.toSatisfy((body) => JSON.stringify(body) === '{"model":"m","max_tokens":50}'),
    dropped: ['search'],
  });
  expect(capped('groq', { max_completion_tokens: 9 }).body).toEqual({ model: 'm', max_completion_tokens: 9 });
  expect(capped('gemini', {}, '/v1beta/models/helper:streamGenerateContent')).toMatchObject({
    path: '/models/m:streamGenerateContent?alt=sse',
    body: { generationConfig: { maxOutputTokens: 50 } },
  });
});

test('whatever a request holds, what passes has the right model and no tool of the provider', () => {
  const key = fc.constantFrom('tools', 'messages', 'input', 'content', 'type', 'max_tokens', 'toString', '__proto__');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, 1, 'm', 'function', { type: 'function' }, { tools: [{ type: 'web_search' }] }),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(key, tie('value'), { maxKeys: 3 }),
    ),
  }));
  const providers = fc.constantFrom(...Object.keys(PATHS));
  let passed = 0;
  const property = fc.property(providers, fc.dictionary(key, value, { maxKeys: 3 }), (provider, given) => {
    const { body, model } = screen(provider, given, undefined, { max_output_tokens: 5 });
    if (!body) return;
    passed++;
    expect(model).toBe('m');
    expect(JSON.stringify(body)).not.toContain('web_search');
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(passed).toBeGreaterThan(100);
});
