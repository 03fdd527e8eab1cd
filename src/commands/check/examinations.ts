import { unsetVariables } from '../../config/env.ts';
import { count } from '../../core/wording.ts';
import type { Emit } from '../../events/event.ts';
import { createRedactor } from '../../events/redact.ts';
import { entryAllowed } from '../../gate/hosts.ts';
import { limitsFor } from '../../plan/budget.ts';
import { probeSandbox } from '../../sandbox/probe.ts';
import { modelFor } from '../../stages/session/conversation.ts';
import type { Project } from '../../stages/session/project.ts';
import { storedState } from '../../stages/session/state.ts';
import { sandboxSetting } from '../../stages/session/workbench.ts';
import { openTools } from '../../tools/open.ts';
import { missingPrograms } from './programs.ts';

/** Says what is in order, or nothing where it does not apply. It throws a problem, and emits a warning. */
export type Examination = (project: Project, emit: Emit) => Promise<string | undefined>;

const warn = (emit: Emit, message: string): undefined => void emit({ type: 'warning', message });

export const EXAMINATIONS: Record<string, Examination> = {
  async task(project, emit) {
    const { task, policy } = project.config;
    if (task.verify.length === 0) warn(emit, 'It has no checks, so nothing tests what act does. Add `verify`.');
    const scripts = [task.when ?? '', ...task.probes, ...task.verify];
    // A program named by its path may be one that an earlier command builds or installs.
    for (const name of await missingPrograms(project, scripts, project.options.env.PATH)) {
      if (!name.includes('/')) warn(emit, `It runs ${name}, which is not on the PATH. Install it.`);
    }
    for (const host of task.hosts.filter((one) => !entryAllowed(policy, one))) {
      warn(emit, `${host} is outside the policy's network.allow, so its commands cannot reach it. Allow it there.`);
    }
    return `${task.name} is valid`;
  },

  async policy({ config, now }, emit) {
    for (const message of config.warnings) warn(emit, message);
    const rules = config.policy.map((layer) => layer.approvals);
    if (rules.some((one) => one.count > 1) && !rules.some((one) => one.signers)) {
      warn(emit, 'approvals.count is above 1, so only comments can approve. For files, set approvals.signers.');
    }
    for (const { name, expires } of rules.flatMap((one) => one.standing)) {
      if (Date.parse(expires) <= now()) warn(emit, `The standing approval ${name} has expired. Renew or remove it.`);
    }
    return config.policy.map((layer) => layer.source([]).replace(/:\d+$/, '')).join(', ');
  },

  async model(project, emit) {
    const { task, policy } = project.config;
    const budget = limitsFor('act', task.limits, policy);
    const models = [
      await modelFor({ ...project, emit }, 'plan', budget),
      await modelFor({ ...project, emit }, 'act', budget),
    ];
    return `${[...new Set(models.map((model) => model.name))].join(' and ')}; any key that it needs is set, but was not tried`;
  },

  async sandbox({ config, env }, emit) {
    const setting = sandboxSetting(config.policy);
    const { level, problem = 'The policy turns it off.' } = await probeSandbox(setting, env);
    if (level !== 'none') return level;
    if (setting === 'required') throw new Error(`The policy requires one, and there is none here. ${problem}`);
    return warn(emit, `There is none, so commands would run with your rights. ${problem}`);
  },

  async tools({ config: { task, policy }, env, folder }, emit) {
    if (task.tools.length === 0) return undefined;
    const tools = await openTools({ task, policy, env, dir: folder.dir, emit, redactor: createRedactor([]) });
    await tools.close?.();
    return task.tools.join(', ');
  },

  async mcp({ config, env, checkout, options }, emit) {
    const { mcp_servers } = config.task;
    if (Object.keys(mcp_servers).length === 0) return undefined;
    const { openMcpServers } = await import('../../mcp/client.ts');
    const servers = await openMcpServers(mcp_servers, { env, cwd: checkout, emit, signal: options.signal });
    await servers.close?.();
    return servers.tools.length > 0 ? count(servers.tools.length, 'tool') : undefined;
  },

  /** Only a hook that blocks can stop a run. */
  async hooks(project, emit) {
    const { config, env } = project;
    const hooks = Object.values(config.hooks).flat();
    for (const hook of hooks) {
      const missing = hook.type === 'command' ? await missingPrograms(project, [hook.command], env.PATH) : [];
      const unset = unsetVariables(hook, env);
      for (const name of unset) warn(emit, `A hook needs ${name}, which is not set. Set it for this step.`);
      for (const name of missing) warn(emit, `A hook runs ${name}, which is missing or not executable.`);
      // A command may do without a variable. A URL or a signature cannot.
      const [fatal] = hook.type === 'http' ? unset : missing;
      if (hook.blocking && fatal)
        throw new Error(`A blocking hook lacks ${fatal}, and would decline every call. Provide it.`);
    }
    return hooks.length > 0 ? `${hooks.length} declared; none was tried` : undefined;
  },

  store: async (project) =>
    `${project.options.store ?? 'folder'}, in the state "${(await storedState(project)).phase}"`,

  publish: async (project) =>
    project.config.task.publish === 'none'
      ? undefined
      : (await import('../../stages/publish.ts')).checkPublishing(project),
};
