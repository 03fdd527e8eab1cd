// The task and the policy that `runner init` writes.
import type { ModelSpec } from './task.ts';
import type { Registries } from './toolchain/registries.ts';
import type { Toolchain } from './toolchain/toolchain.ts';

/** Plain where YAML allows it, for the look of a file that a person wrote. */
const scalar = (value: string): string => (/^[\w.][\w ./-]*$/.test(value) ? value : JSON.stringify(value));
const flow = (values: string[]): string => `[${values.map(scalar).join(', ')}]`;

function modelLines({ provider, name, base_url, api_key_env }: ModelSpec): string {
  if (!base_url) return `model: ${scalar(`${provider}/${name}`)}`;
  const keys = Object.entries({ provider, name, base_url, api_key_env }).filter(([, value]) => value);
  return `model:\n${keys.map(([key, value]) => `  ${key}: ${scalar(String(value))}`).join('\n')}`;
}

/** A key under its comment, or nothing for an empty list. */
function section(comment: string, key: string, values: string[]): string {
  if (values.length === 0) return '';
  const lines =
    flow(values).length > 100 ? values.map((value) => `\n  - ${scalar(value)}`).join('') : ` ${flow(values)}`;
  return `# ${comment}\n${key}:${lines}\n`;
}

export function starterTask(
  model: ModelSpec,
  policy: string,
  toolchain: Toolchain | undefined,
  { hosts, env, setup_env }: Registries,
): string {
  const unset = toolchain ? '' : '# ';
  const test = flow([toolchain?.test ?? 'make test']);
  const setup = [
    section(
      'Installs dependencies: before the model starts, and again on a clean tree for the checks.',
      'setup',
      toolchain?.setup ?? [],
    ),
    section('Secrets that only setup gets.', 'setup_env', setup_env),
    section('Variables that every command gets.', 'env', env),
  ];
  return `prompt: Do what the issue or the request asks, with the smallest change that does it well. Add a test where one fits.
${modelLines(model)}
policy: ${policy}

# The model does the work on a throw-away tree, and you approve its diff.
rehearse: true
${setup.join('')}# What the runner itself runs on the change. All must pass.
${unset}verify: ${test}
# What the model may run where it does not rehearse.
${unset}probes: ${test}
# The network for those commands, and for the model's.
hosts: ${flow(hosts)}

limits: { minutes: 30, tokens: 2000000 }
publish: pull_request
`;
}

export function starterPolicy(file: string, protect: string[], privateHosts: string[]): string {
  const network = `# These registries have private addresses, which are refused unless they are listed.
network:
  private: ${flow(privateHosts)}
`;
  return `# The model works in the sandbox. Only what is in an approved plan reaches the repository.
# To see what this allows: runner explain --policy ${file} --mode act -- COMMAND
rules:
  - { tool_id: shell_exec, command: "git push*", decision: deny, reason: The runner publishes the change itself }
command_blacklist: ["sudo *"]
paths:
  protected: ${flow(protect)}
  secret: [".env*"]
${privateHosts.length > 0 ? network : ''}limits: { minutes: 60 }
# With "required", a run stops where commands cannot be isolated.
sandbox: auto
# With "short", \`/runner approve\` needs no id.
approvals: { permission: write, count: 1, expires: 7d, short: true }
`;
}
