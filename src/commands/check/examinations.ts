import { unsetVariables } from '../../config/env.ts';
import { count } from '../../core/wording.ts';
import { modelFor } from '../../drivers/model.ts';
import { limitsFor } from '../../plan/budget.ts';
import { checkPublishing } from '../../publishing/preflight.ts';
import type { Run } from '../../runtime/run.ts';
import { probeFor, sandboxDemand } from '../../runtime/sandbox-level.ts';
import { openTools } from '../../tools/open.ts';
import { examineAgent } from './agent.ts';
import { examineHosts } from './hosts.ts';
import { approvalTerms, ceilings } from './layers.ts';
import { leftoverPlaceholders } from './pipelines.ts';
import { missingPrograms } from './programs.ts';

/** Says what is in order, or nothing where it does not apply. It throws a problem. */
export type Examination = (run: Run, warn: (message: string) => undefined) => Promise<string | undefined>;

export const EXAMINATIONS: Record<string, Examination> = {
  async task({ context }, warn) {
    const { task } = context.config;
    if (task.verify.length === 0) warn('It has no checks, so nothing tests what act does. Add `verify`.');
    const scripts = [...(task.setup ?? []), task.when ?? '', ...task.probes, ...task.verify];
    // A program named by its path may be one that an earlier command builds or installs.
    for (const name of await missingPrograms(context, scripts, context.options.env.PATH)) {
      if (!name.includes('/')) warn(`It runs ${name}, which is not on the PATH. Install it.`);
    }
    return `${task.name} is valid`;
  },

  hosts: ({ context }, warn) => examineHosts(context, warn),

  async policy({ context: { config, now } }, warn) {
    for (const message of config.warnings) warn(message);
    const rules = config.policy.map((layer) => layer.approvals);
    if (rules.some((one) => one.count > 1) && !rules.some((one) => one.signers)) {
      warn('approvals.count is above 1, so only comments can approve. For files, set approvals.signers.');
    }
    for (const { name, expires } of rules.flatMap((one) => one.standing)) {
      if (Date.parse(expires) <= now()) warn(`The standing approval ${name} has expired. Renew or remove it.`);
    }
    return config.policy.map((layer) => layer.source([]).replace(/:\d+$/, '')).join(', ');
  },

  approvals: async ({ context }) => approvalTerms(context.config.policy),

  ceilings: async ({ context }) => ceilings(context.config.policy),

  async model({ context }) {
    const { task, policy } = context.config;
    if (task.agent) return undefined;
    const budget = limitsFor('act', task.limits, policy);
    const models = [await modelFor(context, 'plan', budget), await modelFor(context, 'act', budget)];
    return `${[...new Set(models.map((model) => model.name))].join(' and ')}; any key that it needs is set, but was not tried`;
  },

  agent: ({ context }, warn) => examineAgent(context, warn),

  async sandbox({ context }, warn) {
    const demand = sandboxDemand(context.config);
    const { level, problem } = await probeFor(context);
    if (level !== 'none') return level;
    if (demand) throw new Error(`${demand}, and there is none here. ${problem}`);
    return warn(`There is none, so commands would run with your rights. ${problem}`);
  },

  async tools({ context: { config, env, folder, emit, redactor } }) {
    const { task, policy } = config;
    if (task.tools.length === 0) return undefined;
    const tools = await openTools({ task, policy, env, dir: folder.dir, emit, redactor });
    await tools.close?.();
    return task.tools.join(', ');
  },

  async mcp({ context: { config, env, checkout, options, emit } }) {
    const { mcp_servers } = config.task;
    if (Object.keys(mcp_servers).length === 0) return undefined;
    const { openMcpServers } = await import('../../mcp/client.ts');
    const servers = await openMcpServers(mcp_servers, { env, cwd: checkout, emit, signal: options.signal });
    await servers.close?.();
    return servers.tools.length > 0 ? count(servers.tools.length, 'tool') : undefined;
  },

  /** Only a hook that blocks can stop a run. */
  async hooks({ context }, warn) {
    const { config, env } = context;
    const hooks = Object.values(config.hooks).flat();
    for (const hook of hooks) {
      const missing = hook.type === 'command' ? await missingPrograms(context, [hook.command], env.PATH) : [];
      const unset = unsetVariables(hook, env);
      for (const name of unset) warn(`A hook needs ${name}, which is not set. Set it for this step.`);
      for (const name of missing) warn(`A hook runs ${name}, which is missing or not executable.`);
      // A command may do without a variable. A URL or a signature cannot.
      const [fatal] = hook.type === 'http' ? unset : missing;
      if (hook.blocking && fatal)
        throw new Error(`A blocking hook lacks ${fatal}, and would decline every call. Provide it.`);
    }
    return hooks.length > 0 ? `${hooks.length} declared; none was tried` : undefined;
  },

  async workflow({ context }, warn) {
    for (const place of leftoverPlaceholders(context.checkout)) {
      warn(`${place} still says OWNER, so the job cannot start. Name the repository where you keep gated-runner.`);
    }
    return undefined;
  },

  store: async ({ context, taskState }) =>
    `${context.options.store ?? 'folder'}, in the state "${(await taskState.stored()).phase}"`,

  publish: async ({ context, workspace }) =>
    context.config.task.publish === 'none' ? undefined : checkPublishing(context, workspace.git),
};
