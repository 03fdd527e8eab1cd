import { type Phase, type State } from '../approval/state.js';
import type { Plan } from '../plan/plan.js';
import type { StageOptions } from '../runtime/options.js';
export interface Overview {
    version: 1;
    task: string;
    state: Phase | 'approved' | 'expired';
    /** What that means, and the next step. */
    summary: string;
    plan_id?: string;
    plan?: Plan;
    /** What changed since the revision before, as the lines of a diff. */
    changes?: string;
    feedback: State['feedback'];
}
/** Only reads, so it takes no lock and leaves no record. */
export declare function show(options: StageOptions): Promise<Overview>;
/** The whole diff of a rehearsed plan, or of saved work. */
export declare function savedDiff(options: StageOptions): Promise<Uint8Array>;
