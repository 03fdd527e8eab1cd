import type { Plan } from './plan.ts';
import { renderV1 } from './renderers/v1.ts';
import { renderV2 } from './renderers/v2.ts';

const RENDERERS = { 1: renderV1, 2: renderV2 };

/** What a new plan names. Earlier renderers stay, so that a comment that awaits approval still counts after an upgrade. */
export const NEWEST_RENDERER = 2;

/** plan.md and the plan's comment. It depends on nothing but the plan, so act can check a comment against it. */
export const renderPlan = (plan: Plan): string => RENDERERS[plan.renderer ?? 1](plan);
