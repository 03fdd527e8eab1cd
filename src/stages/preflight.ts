import { expandEnv, secretsOf } from '../config/env.ts';
import { loadConfig } from '../config/load.ts';
import type { Emit } from '../events/event.ts';
import { createRedactor } from '../events/redact.ts';
import { type Outcome, outcomeOf } from '../events/result.ts';
import { limitsFor } from '../plan/budget.ts';
import { probeSandbox } from '../sandbox/probe.ts';
import type { Options } from './options.ts';
import { modelFor } from './session/conversation.ts';
import { openProject, type Project } from './session/project.ts';
import { storedState } from './session/state.ts';
import { sandboxSetting } from './session/workbench.ts';

export interface Finding {
  subject: string;
  level: 'ok' | 'warning' | 'problem';
  /** For a warning or a problem, the cause and the remedy. */
  message: string;
}

export interface Preflight extends Outcome {
  version: 1;
  findings: Finding[];
}

/** Says what is in order, or nothing where it does not apply. It throws a problem, and emits a warning. */
type Examination = (project: Project, emit: Emit) => Promise<string | undefined>;

const warn = (emit: Emit, message: string): undefined => void emit({ type: 'warning', message });

const EXAMINATIONS: Record<string, Examination> = {
  async task({ config: { task } }, emit) {
    if (task.verify.length === 0) warn(emit, 'It has no checks, so nothing tests what act does. Add `verify`.');
    return `${task.name} is valid`;
  },

  async policy({ config }, emit) {
    for (const message of config.warnings) warn(emit, message);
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

  async mcp({ config, env, checkout, options }, emit) {
    const names = Object.keys(config.task.mcp_servers);
    if (names.length === 0) return undefined;
    const { openMcpServers } = await import('../mcp/client.ts');
    const signal = options.signal ?? new AbortController().signal;
    const servers = await openMcpServers(config.task.mcp_servers, {
      env,
      cwd: checkout,
      emit,
      signal,
      redactor: createRedactor([]),
    });
    await servers.close?.();
    return `${servers.tools.length} tools from ${names.join(', ')}`;
  },

  async hooks({ config, env }) {
    const hooks = Object.values(config.hooks).flat();
    for (const hook of hooks.filter((one) => one.type === 'http')) {
      for (const text of [hook.url, ...Object.values(hook.headers), hook.secret_env ? `\${${hook.secret_env}}` : ''])
        expandEnv(text, env);
    }
    return hooks.length > 0 ? `${hooks.length} declared, and the variables that they name are set` : undefined;
  },

  store: async (project) =>
    `${project.options.store ?? 'folder'}, in the state "${(await storedState(project)).phase}"`,

  publish: async (project) =>
    project.config.task.publish === 'none' ? undefined : (await import('./publish.ts')).checkPublishing(project),
};

async function examine(project: Project, subject: string, examination: Examination): Promise<Finding[]> {
  const findings: Finding[] = [];
  const emit: Emit = (event) => {
    if (event.type === 'warning' && !findings.some(({ message }) => message === event.message)) {
      findings.push({ subject, level: 'warning', message: event.message });
    }
  };
  try {
    const message = await examination(project, emit);
    return message ? [{ subject, level: 'ok', message }, ...findings] : findings;
  } catch (error) {
    return [{ subject, level: 'problem', message: outcomeOf(error).summary }];
  }
}

/** Finds what would stop a run. It starts the MCP servers, but calls no model and changes nothing. */
export async function check(options: Options): Promise<Preflight> {
  let findings: Finding[];
  try {
    const project = await openProject(options, loadConfig);
    const all = await Promise.all(Object.entries(EXAMINATIONS).map(([subject, one]) => examine(project, subject, one)));
    findings = createRedactor(secretsOf(project.config, options.env)).value(all.flat());
  } catch (error) {
    const outcome = outcomeOf(error);
    const summary = 'Mend this, then check again.';
    return {
      version: 1,
      ...outcome,
      summary,
      findings: [{ subject: 'task', level: 'problem', message: outcome.summary }],
    };
  }
  const problems = findings.filter(({ level }) => level === 'problem').map(({ subject }) => subject);
  if (problems.length === 0)
    return { version: 1, status: 'succeeded', summary: `Ready. Next: runner plan ${options.task}`, findings };
  return { version: 1, status: 'invalid', summary: `A run would stop at: ${problems.join(', ')}.`, findings };
}
