import path from 'node:path';
import * as z from 'zod';
import { readDocument } from '../config/document.ts';
import { loadConfig } from '../config/load.ts';
import { loadPolicy } from '../config/policy.ts';
import type { Decision, GateContext, Mode } from '../gate/call.ts';
import { decide } from '../gate/decide.ts';
import { findRoot } from '../git/git.ts';
import { createDisk } from '../os/disk.ts';
import { homeOf } from '../os/env.ts';
import { realPath } from '../os/files.ts';
import { entries } from '../plan/draft.ts';
import type { StageOptions } from '../runtime/options.ts';

export interface ExplainOptions
  extends Pick<StageOptions, 'policy' | 'yes' | 'workspace' | 'planFile' | 'cwd' | 'env'> {
  commands: string[];
  mode: Mode;
  /** Brings its policies, probes and checks. */
  task?: string;
  onWarning?(message: string): void;
}

export type Explanation = { command: string } & Pick<Decision, 'class' | 'decision' | 'reason' | 'rule' | 'source'>;

/** What the gate would decide of each command, as if there were no sandbox. It runs nothing, and needs no repository. */
export async function explain(options: ExplainOptions): Promise<Explanation[]> {
  const situation = await situationOf(options);
  return options.commands.map((command) => {
    const decided = decide({ tool_id: 'shell_exec', effects: [{ kind: 'run', script: command }] }, situation);
    const { decision, reason, rule, source } = decided;
    return { command, class: decided.class, decision, reason, rule, ...(source && { source }) };
  });
}

async function situationOf(options: ExplainOptions): Promise<GateContext> {
  const { task, mode, cwd, env } = options;
  const config = task === undefined ? undefined : await loadConfig({ ...options, task, needsModel: false });
  const { policy, files, warnings } = config ?? (await loadPolicy(options));
  for (const message of warnings) options.onWarning?.(message);
  const workspace = realPath(path.resolve(cwd, options.workspace ?? findRoot(cwd) ?? '.'));
  const home = homeOf(env);
  const hidden = [path.join(workspace, '.runner')];
  const planFile = options.planFile && path.resolve(cwd, options.planFile);
  const scope = z.object({ commands: entries(), paths: entries(), hosts: entries(), tools: entries() });
  return {
    mode,
    policy,
    workspace,
    home,
    disk: createDisk({ workspace, home, policy }),
    guarded: [...files, ...hidden],
    hidden,
    sandboxed: false,
    approved: planFile && mode === 'act' ? { ...(await readDocument(planFile, scope)), trust: [] } : undefined,
    granted: (mode === 'plan' ? config?.task.probes : config?.task.verify) ?? [],
  };
}
