import { expect, test } from 'vitest';
import { agentModels } from '../../../src/drivers/outside/model.ts';

const [MAIN, HELPER] = ['claude-sonnet-4-5', 'claude-haiku-4-5'];
const MILLION = { input_tokens: 0, output_tokens: 1e6, cache_read_tokens: 0, cache_write_tokens: 0 };

function modelsOf(provider, policy) {
  const plan = { provider, name: MAIN, base_url: 'http://model.invalid' };
  return agentModels({ config: { task: { model: { plan } }, policy }, options: { env: {} }, emit() {} }, 'claude', {});
}

test.each([
  ['anthropic', [{}], HELPER, HELPER],
  ['anthropic', [{ models: ['anthropic/*'] }], HELPER, HELPER],
  ['anthropic', [{}, { models: ['anthropic/claude-sonnet-*'] }], HELPER, MAIN],
  ['foundry', [{}], HELPER, MAIN],
  ['anthropic', [{}], 'claude-opus-4-5', undefined],
])('with %s under %j, a request for %s goes to %s', async (provider, policy, asked, sent) => {
  expect((await modelsOf(provider, policy)).modelFor(asked)).toBe(sent);
});

test("a helper costs its own price, or else the task's model's", async () => {
  const { cost } = await modelsOf('anthropic', [{}]);
  expect([MAIN, HELPER, 'claude-haiku-99'].map((name) => cost(name, MILLION))).toEqual([15, 5, 15]);
});
