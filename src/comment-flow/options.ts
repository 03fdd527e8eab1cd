import type { PolicyOptions } from '../config/policy.ts';
import type { Stage } from '../core/result.ts';
import type { ForgeEvent, Platform, Trigger } from '../forge/platform.ts';
import type { StageOptions } from '../runtime/options.ts';

export const MODES = ['auto', 'plan', 'claim', 'act', 'publish'] as const;

export interface FlowOptions extends StageOptions, Pick<PolicyOptions, 'addedPolicy' | 'policyNames'> {
  platform: Platform;
  /** `auto` takes whichever steps the event asks for. */
  mode: (typeof MODES)[number];
  event?: ForgeEvent;
  /** An issue or a pull request to work on, in place of an event. */
  thread?: Trigger['thread'];
  /** What is asked, in place of an event. */
  trigger?: Trigger;
  /** Writes nothing to the forge: a `claim` job came before, and a `publish` job follows. */
  readOnly?: boolean;
  /** The plan that the reviewers of the job's Environment approved. */
  approvedPlan?: string;
  /** Waiting for a person is no failure, so one approval of two is `waiting`. */
  succeedsOnPause?: boolean;
}

export const stageOf = (mode: FlowOptions['mode']): Stage => (mode === 'auto' ? 'run' : mode);

/** The other two modes run no model and none of the repository's code. */
export const runsAgent = ({ mode }: FlowOptions): boolean => mode !== 'claim' && mode !== 'publish';
