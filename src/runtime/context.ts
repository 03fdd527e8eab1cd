import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { openTrail, type Trail } from '../audit/trail.ts';
import { secretsOf } from '../config/env.ts';
import type { Config } from '../config/load.ts';
import { cancelled, invalid, type Stage, StageError } from '../core/result.ts';
import type { Emit, RunEvent } from '../events/event.ts';
import { createRedactor, type Redactor } from '../events/redact.ts';
import { createStream, type EventStream } from '../events/stream.ts';
import type { Thread } from '../forge/thread.ts';
import { findRoot } from '../git/git.ts';
import { openHooks, type RunningHooks } from '../hooks/open.ts';
import { type Env, trustedEnv } from '../os/env.ts';
import { realPath } from '../os/files.ts';
import { gitLimitsFor, type StageGitLimits } from './git-limits.ts';
import type { StageOptions } from './options.ts';
import { type RunFolder, runFolder } from './run-folder.ts';
import { openSpending, type Spending } from './spending.ts';

/** What one invocation shares: its configuration, its events and its cancellation. */
export interface RunContext {
  id: string;
  stage: Stage;
  started: number;
  options: StageOptions;
  config: Config;
  /** For the programs that the runner itself starts: its PATH has no folder that the agent could fill. */
  env: Env;
  /** The owner's files, where hooks and MCP servers run. */
  checkout: string;
  folder: RunFolder;
  /** The issue or pull request where plans are approved by comment. */
  thread?: Thread;
  stream: EventStream;
  emit: Emit;
  /** Every event so far, redacted. */
  events: RunEvent[];
  redactor: Redactor;
  hooks: RunningHooks;
  trail: Trail;
  /** Set where there is a daily limit. */
  spending?: Spending;
  /** Its reason is always a `StageError`. */
  signal: AbortSignal;
  gitLimits: StageGitLimits;
  now(): number;
}

export type Invocation = Pick<RunContext, 'id' | 'stage' | 'started' | 'events'>;

export const newInvocation = (stage: Stage): Invocation => ({
  id: randomUUID(),
  stage,
  started: Date.now(),
  events: [],
});

export function checkoutOf({ cwd, workspace }: Pick<StageOptions, 'cwd' | 'workspace'>): string {
  const start = realPath(path.resolve(cwd, workspace ?? '.'));
  if (!fs.existsSync(start)) throw new StageError(invalid(`The workspace ${start} does not exist. Check --workspace.`));
  const root = findRoot(start);
  if (!root) {
    const next = 'Run this in one, name one with --workspace, or run `git init`.';
    throw new StageError(invalid(`${start} is not in a git repository. ${next}`));
  }
  if (workspace !== undefined && root !== start) {
    const next = `Use ${root}, and keep the agent to one folder with the policy's paths.allow.`;
    throw new StageError(invalid(`The workspace must be the root of a git repository, and ${start} is not. ${next}`));
  }
  return root;
}

/** The caller's signal, with a `StageError` as its reason. */
function cancellation(outer: AbortSignal | undefined): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => controller.abort(new StageError(cancelled(outer?.reason)));
  if (outer?.aborted) abort();
  else outer?.addEventListener('abort', abort, { once: true });
  return controller.signal;
}

/** Writes nothing, and no event leaves it until something subscribes to its stream. */
export function createContext(invocation: Invocation, options: StageOptions, config: Config): RunContext {
  const checkout = checkoutOf(options);
  const folder = runFolder(options, checkout, config.task.name);
  const env = trustedEnv(options.env, checkout);
  const redactor = createRedactor(secretsOf(config, options.env));
  const stream = createStream(redactor);
  const shared = { env, redactor, emit: stream.emit, signal: cancellation(options.signal) };
  const session = { session_id: invocation.id, task: config.task.name, stage: invocation.stage };
  const publishes = config.task.publish !== 'none';
  const hooks = openHooks({ ...shared, hooks: config.hooks, session, cwd: checkout, dir: folder.dir, publishes });
  const gitLimits = gitLimitsFor(config, shared.signal);
  const context = {
    ...invocation,
    ...shared,
    options,
    config,
    checkout,
    folder,
    gitLimits,
    now: options.now ?? Date.now,
  };
  return { ...context, stream, hooks, trail: openTrail(folder.audit), spending: openSpending(context) };
}
