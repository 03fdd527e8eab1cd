import { invalid, StageError } from '../core/result.ts';
import { CATEGORIES, type Settings } from '../gate/policy.ts';
import type { Env } from '../os/env.ts';
import { toBoolean } from './fields.ts';
import type { Key } from './outline.ts';

/**
 * Applies `--yes` and the REQUIRE_*_CONFIRMATION variables to one layer. They fill in what the layer leaves open and
 * may tighten the rest, but never loosen it. `origins` names the switch behind each key that one decided.
 */
export function applySwitches(
  layer: Settings,
  sets: (key: Key) => boolean,
  { yes, env }: { yes?: boolean; env: Env },
): { settings: Settings; origins: Map<string, string> } {
  const settings = { ...layer, confirm: { ...layer.confirm } };
  const origins = new Map<string, string>();
  if (yes && !sets(['approval_mode'])) {
    settings.approval_mode = 'allow';
    origins.set('approval_mode', '--yes');
  }
  for (const category of CATEGORIES) {
    const name = `REQUIRE_${category.toUpperCase()}_CONFIRMATION`;
    if (!env[name]) continue;
    const required = toBoolean(env[name]);
    if (required === undefined)
      throw new StageError(invalid(`${name} is neither true nor false. Set it to one, or unset it.`));
    const tightens = required && !layer.confirm[category];
    if (sets(['confirm', category]) && !tightens) continue;
    settings.confirm[category] = required;
    origins.set(`confirm.${category}`, name);
  }
  return { settings, origins };
}
