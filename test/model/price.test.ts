import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { lookUp } from '../../src/model/price-table.ts';
import { ROOT } from '../support/cli.ts';
import { converse } from './setup.ts';

test.each([
  ['anthropic', 'claude-haiku-4-5'],
  ['anthropic', 'claude-haiku-4-5-20251001'],
  ['openai', 'gpt-4o-2024-08-06'],
  ['azure', 'gpt-4o'],
  ['aws', 'global.anthropic.claude-sonnet-5-5'],
  ['aws', 'eu.anthropic.claude-sonnet-4-5-20250929-v1:0'],
  ['google', 'claude-sonnet-4-5@20250929'],
  ['google', 'gemini-2.5-pro'],
  ['groq', 'openai/gpt-oss-120b'],
  ['openrouter', 'anthropic/claude-sonnet-4.5'],
  ['x-ai', 'grok-code-fast-1'],
])('%s has a price for %s, cached tokens included', (provider, name) => {
  const tokens = { input_tokens: 1000, output_tokens: 10, cache_read_tokens: 900, cache_write_tokens: 200 };
  expect(lookUp(provider, name).cost(tokens)).toBeGreaterThan(0);
});

test.each([
  ['anthropic', 'claude-haiku-4-55'],
  ['anthropic', 'claude-opus-4-1-ultra'],
  ['google', 'gemini-2.5-pro-max'],
  ['aws', 'us.anthropic.claude-sonnet-4-66'],
  ['google', 'gemma-4-31b-it'],
  ['openai', 'no-such-model'],
])("%s has no price for %s, and lends it no other model's", (provider, name) => {
  expect(lookUp(provider, name)).toBeUndefined();
});

test("a reply is priced from the table, with the vendor's cache rates", async () => {
  const usage = { input: 100_000, output: 1000, cache_read: 80_000, cache_write: 10_000 };
  const { step } = await converse({ provider: 'anthropic', name: 'claude-haiku-4-5' }, [{ text: 'Hi', usage }]);
  expect((await step()).usage.cost_usd).toBeCloseTo(0.01 + 0.008 + 0.0125 + 0.005, 9);
});

test("a local model is not priced by a vendor's model of the same name", async () => {
  const { model } = await converse({ provider: 'openai-compatible', name: 'gpt-4o' }, []);
  expect(await model.priced()).toBe(false);
});

test.each([
  [{ name: 'gpt-4o' }, 128_000],
  [{ name: 'gpt-4.1' }, 272_000],
  [{ name: 'gpt-4.1', context_window: 900_000 }, 900_000],
])('the window of %j is %d', async (spec, window) => {
  const { model, step } = await converse({ provider: 'openai', ...spec }, [{ text: 'Hi' }]);
  await step();
  expect(model.window).toBe(window);
});

test('every Claude model that init, the README and the examples name has a price', () => {
  const pattern = 'anthropic/claude-[a-z0-9-]+';
  const found = execFileSync('git', ['grep', '-ohE', pattern, '--', 'src', 'README.md', 'docs', 'examples'], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  const names = [...new Set(found.trim().split('\n'))];
  expect(names.filter((name) => !lookUp(...name.split('/')))).toEqual([]);
});
