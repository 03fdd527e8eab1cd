import type { Grant } from '../approval/state.ts';
import type { Outcome } from '../core/result.ts';
import type { Plan } from '../plan/plan.ts';
import type { Forge, Issue } from './forge.ts';

/** An issue or a pull request, where plans are approved by comment. With one, an unsigned file counts for nothing. */
export interface Thread {
  forge: Forge;
  /** Absent until a task that keeps its own issue has something to say. */
  issue?: Issue;
  /** The task keeps the issue, so no pull request closes it. */
  own: boolean;
  /** This job may write nothing, and a later one publishes. */
  readOnly: boolean;
  /** A pull request: the plan pins the commit, and instructions come from the trusted checkout. */
  pinned: boolean;
  /** Who asked for a plan. */
  requester?: string;
  /** In place of the requester, for a plan that is made again without being asked for. */
  askers?: string[];
  /** The words after `/runner continue` or `/runner retry`. */
  hint?: string;
  /** The text, the reviews, the diff and the failed CI jobs, for the planning model. Untrusted. */
  context(canRead?: (path: string) => boolean): Promise<string>;
  /** What becomes of a result here, where the task would publish it. */
  publish?: Plan['publish'];
  /** What the plan's reviewer should know beyond `risksOf`, such as a push that the forge will refuse. */
  risks(plan: Pick<Plan, 'paths' | 'publish'>): string[];
  /** Checks the plan's comment and its approvals at their source. */
  grant(plan: Plan): Promise<Grant | Outcome>;
}
