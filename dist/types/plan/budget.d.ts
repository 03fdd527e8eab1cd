import type { Usage } from '../core/result.js';
import type { CommandLimits } from '../gate/policy.js';
import type { Limits } from './plan.js';
/** What has been used of a budget, over every attempt under it. */
export interface Spent extends Usage {
    minutes: number;
}
export declare const NOTHING_SPENT: Spent;
declare const RUNNING_LIMITS: readonly ['iterations', 'tokens', 'cost_usd', 'minutes'];
export type RunningLimit = (typeof RUNNING_LIMITS)[number];
/** The policy's layers, whose limits are ceilings. */
type Ceilings = readonly {
    limits: Partial<Limits>;
}[];
export declare const limitsFor: (mode: 'plan' | 'act', asked: Partial<Limits>, ceilings: Ceilings) => Limits;
export declare const commandLimits: (asked: CommandLimits, ceilings: readonly {
    limits: CommandLimits;
}[]) => CommandLimits;
export declare function used(spent: Spent, key: RunningLimit): number;
/** The limits of which at least `share` is used. */
export declare const reached: (limits: Limits, spent: Spent, share?: number) => RunningLimit[];
/** Doubles the limits that are at least half used, as far as the policy's ceilings let it. */
export declare function extended(limits: Limits, spent: Spent, ceilings: Ceilings): Limits;
export declare function describeBudget({ iterations, tokens, minutes, cost_usd }: Limits): string;
export {};
