// With several layers the strictest wins. These say what that comes to, and which layer it comes from.
import { count, grouped } from '../../core/wording.ts';
import { ROLES } from '../../forge/permission.ts';
import type { Layer, Policy } from '../../gate/policy.ts';

const from = (layer: Layer, ...key: string[]): string => `(${layer.source(key)})`;

const strictest = (policy: Policy, strictness: (layer: Layer) => number): Layer =>
  policy.reduce((most, layer) => (strictness(layer) > strictness(most) ? layer : most));

export function approvalTerms(policy: Policy): string {
  const most = strictest(policy, ({ approvals }) => approvals.count);
  const highest = strictest(policy, ({ approvals }) => ROLES.indexOf(approvals.permission));
  const notSelf = policy.find(({ approvals }) => !approvals.self);
  const lists = policy.flatMap((layer) => {
    const { users, teams } = layer.approvals;
    const key = users.length > 0 ? 'users' : 'teams';
    return layer.approvals[key].length > 0
      ? `among ${[...users, ...teams].join(' ')} ${from(layer, 'approvals', key)}`
      : [];
  });
  return [
    `${count(most.approvals.count, 'person', 'people')} ${from(most, 'approvals', 'count')}`,
    `with ${highest.approvals.permission} access ${from(highest, 'approvals', 'permission')}`,
    ...lists,
    ...(notSelf ? [`not whoever asked ${from(notSelf, 'approvals', 'self')}`] : []),
  ].join(', ');
}

/** The limits, models, hosts and sandbox that some layer restricts. Undefined where none does. */
export function ceilings(policy: Policy): string | undefined {
  const keys = new Set(policy.flatMap(({ limits }) => Object.keys(limits) as (keyof Layer['limits'])[]));
  const limits = [...keys].flatMap((key) => {
    const layer = strictest(policy, ({ limits }) => -(limits[key] ?? Infinity));
    const limit = layer.limits[key];
    return limit === undefined
      ? []
      : `${key} ${Number.isInteger(limit) ? grouped(limit) : limit} ${from(layer, 'limits', key)}`;
  });
  const others = policy.flatMap((layer) => [
    layer.models && `models ${layer.models.join(' ') || 'none'} ${from(layer, 'models')}`,
    !layer.network.allow.includes('*') &&
      `hosts ${layer.network.allow.join(' ') || 'none'} ${from(layer, 'network', 'allow')}`,
    layer.sandbox === 'required' && `sandbox required ${from(layer, 'sandbox')}`,
  ]);
  return [...limits, ...others].filter(Boolean).join(', ') || undefined;
}
