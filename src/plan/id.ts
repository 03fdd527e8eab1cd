import { digestOf } from '../core/digest.ts';
import type { Plan } from './plan.ts';

export type Unsealed = Omit<Plan, 'id'>;

const idOf = (body: object): string => digestOf({ ...body, id: undefined }).slice(0, 32);

export function seal({ version, ...rest }: Unsealed): Plan {
  const id = idOf({ version, ...rest });
  return Object.assign({ version, id }, rest, { id });
}

/** Whether the plan's id is still the digest of its content. */
export const isIntact = (plan: { id?: unknown }): boolean => plan.id === idOf(plan);
