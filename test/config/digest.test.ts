import { expect, test } from 'vitest';
import { forDigest, POLICY_KEYS, TASK_KEYS } from '../../src/config/digest.ts';
import { loadConfig } from '../../src/config/load.ts';
import { scratch } from '../support/scratch.ts';

const MINIMAL = { prompt: 'Fix it.', model: 'anthropic/claude' };
const HOOKS = {
  pre_tool_use: { command: './guard.sh', matcher: 'shell_exec', blocking: true },
  on_event: { type: 'http', url: 'https://example.com/hook', secret_env: 'HOOK_SECRET' },
};

/** Each uses every section, and leaves out what it can inside them. */
const TASK = {
  prompt: 'Upgrade {{ inputs.package }}.',
  inputs: { package: 'zod' },
  model: { plan: 'anthropic/claude', act: { provider: 'openai', name: 'gpt', price: { input: 1, output: 2 } } },
  when: 'npm outdated',
  limits: { minutes: 5 },
  mcp_servers: { local: { command: 'server' }, remote: { url: 'https://example.com/mcp' } },
  web_search: { provider: 'brave' },
  memory: { dir: 'notes', embeddings: { base_url: 'https://example.com', name: 'embed' } },
  hooks: HOOKS,
};
const POLICY = {
  rules: { command: 'git push*', decision: 'deny' },
  rate_limit: { per_minute: 60 },
  limits: { tokens: 1000 },
  plan_mode: { shell_allowlist: ['ls'], operators: 'reject' },
  approvals: { count: 2, standing: { name: 'docs', expires: '2030-01-01', budget: { minutes: 1 } } },
  hooks: HOOKS,
};

const digestsOf = async (task, options = {}) =>
  (await loadConfig({ task: 'task.json', cwd: scratch({ 'task.json': task, 'p.json': POLICY }), env: {}, ...options }))
    .digests;

// Pending plans hold these values. If one changes, an upgrade makes those plans stale.
test('the digests are those that version 0.1.0 gave', async () => {
  const policyDigest = async (name, yes) => (await digestsOf(MINIMAL, { policy: [name], yes })).policy;
  expect({
    minimal: (await digestsOf(MINIMAL)).task,
    full: (await digestsOf(TASK)).task,
    default: await policyDigest('default'),
    'default with --yes': await policyDigest('default', true),
    'read-only': await policyDigest('read-only'),
    strict: await policyDigest('strict'),
    trusted: await policyDigest('trusted'),
    file: await policyDigest('p.json'),
  }).toEqual({
    minimal: '7a7d436e26f9aa21e64e2bec1d6c7e27523424305c3b5bf9eb6c5414f8b3ff0b',
    full: '43a16af0d9aced8da20eb4a7bafd44ddab536ff8c617de8c0383ae32cb3d094b',
    default: 'b1cabdf1e0ee376abd741d346f01a47db93a263c85d09de771921ed1d182e381',
    'default with --yes': '798f27973219c15680b6aa99450f7d716fd04daa00a632a1a198044aec58c92a',
    'read-only': '739610ec208547e8fb22a8bda57135298dacedee93303ae1830bd8a1599a83ec',
    strict: '37ccd4d7e737f3a7f962bdb75fe8bdc76e483f9ce5b984ecfbf85a27435a81df',
    trusted: '1700ae846da71ba229ba23b1d3f843cc22d1a074fbef625f2d59d73e08ece4c6',
    file: '7c46135e2afbdd02c37808c79e16858620784e6f85da559bcbe5b84c7ae42e8c',
  });
});

test('a later key counts only where the file sets it, at any depth', () => {
  const loaded = { sandbox: 'auto', later: 1, rules: [{ decision: 'deny', later: { a: 1 } }] };
  expect(forDigest(loaded, { rules: { decision: 'deny' } }, POLICY_KEYS)).toEqual({
    sandbox: 'auto',
    rules: [{ decision: 'deny' }],
  });
  expect(forDigest(loaded, { later: 1, rules: { later: 'a' } }, POLICY_KEYS)).toEqual(loaded);
});

test('a later key of a model counts, whether one model is written or one for each mode', () => {
  const spec = { name: 'gpt', later: 1 };
  const loaded = { model: { plan: spec, act: spec } };
  expect(forDigest(loaded, { model: spec }, TASK_KEYS)).toEqual(loaded);
  expect(forDigest(loaded, { model: { plan: spec, act: 'openai/gpt' } }, TASK_KEYS)).toEqual({
    model: { plan: spec, act: { name: 'gpt' } },
  });
});
