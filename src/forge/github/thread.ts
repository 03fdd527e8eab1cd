import type { Thread } from '../../approval/thread.ts';
import type { Forge, Issue } from './forge.ts';

/** A thread on GitHub, with what publishing needs to know of it. */
export interface ForgeThread extends Thread {
  forge: Forge;
  /** Absent until a task that keeps its own issue has something to say. */
  issue?: Issue;
  /** The task keeps the issue, so no pull request closes it. */
  own: boolean;
  /** This job may write nothing, and a later one publishes. */
  readOnly: boolean;
}

export const onForge = (thread: Thread | undefined): ForgeThread | undefined =>
  thread && 'forge' in thread ? (thread as ForgeThread) : undefined;
