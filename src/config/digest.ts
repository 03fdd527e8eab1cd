// A pending plan holds the digests of its task and policy, so an upgrade must not change them. The keys of version
// 0.1.0 count with their defaults, as they did then. Any later key counts only in a file that sets it.
// Never add to these lists.
import { valueAt } from './outline.ts';
import { HOOK_POINTS } from './task.ts';

/** The keys of a section, or of each item of a list. `*` stands for any name, and `true` for a whole value. */
interface ReleasedKeys {
  [key: string]: ReleasedKeys | true;
}

const keys = (names: string, sections: ReleasedKeys = {}): ReleasedKeys => ({
  ...Object.fromEntries(names.split(' ').map((name) => [name, true])),
  ...sections,
});

const limits = keys('iterations tool_calls_per_iteration tokens cost_usd minutes');
const hook = keys('type command env url headers secret_env format matcher timeout blocking');
const hooks = Object.fromEntries(HOOK_POINTS.map((point) => [point, hook]));
const model = keys('provider name base_url api_key_env effort context_window max_output_tokens', {
  price: keys('input output cache_read cache_write'),
});

export const TASK_KEYS = keys('name prompt inputs tools edit_tool when probes verify hosts env publish', {
  model: { plan: model, act: model },
  limits,
  mcp_servers: { '*': keys('command args env url headers read_only trust_annotations optional timeout') },
  web_search: keys('provider base_url api_key_env'),
  memory: keys('dir', { embeddings: keys('base_url name api_key_env') }),
  hooks,
});

export const POLICY_KEYS = keys('approval_mode default_by_operation default_decision command_blacklist sandbox', {
  rules: keys('tool_id operation command decision reason per_minute'),
  confirm: keys('bash write memory git'),
  plan_mode: keys('shell_allowlist operators mcp'),
  paths: keys('allow protected secret'),
  rate_limit: keys('per_minute cooldown'),
  limits,
  network: keys('allow private'),
  approvals: keys('permission users teams count self forks expires drift signers trust', {
    standing: keys('name expires task commands paths hosts tools diff_lines', { budget: limits }),
  }),
  hooks,
});

/** `loaded` without the later keys that `written`, the file as it was parsed, leaves out. */
export function forDigest<T>(loaded: T, written: unknown, released: ReleasedKeys): T {
  if (loaded === null || typeof loaded !== 'object') return loaded;
  if (Array.isArray(loaded)) return loaded.map((item, at) => forDigest(item, valueAt(written, [at]), released)) as T;
  const entries = Object.entries(loaded).flatMap(([key, value]) => {
    const known = released['*'] ?? released[key];
    // One model may be written for both modes.
    const own = valueAt(written, [key]) ?? (known === model ? written : undefined);
    if (!known) return own === undefined ? [] : [[key, value]];
    return [[key, known === true ? value : forDigest(value, own, known)]];
  });
  return Object.fromEntries(entries);
}
