// The files that `runner init` writes.
import type { ModelSpec } from './task.ts';
import type { Toolchain } from './toolchain.ts';

export const ACTION = 'OWNER/gated-runner@v1';

/** Plain where YAML allows it, for the look of a file that a person wrote. */
const scalar = (value: string): string => (/^[\w.][\w ./-]*$/.test(value) ? value : JSON.stringify(value));
const flow = (values: string[]): string => `[${values.map(scalar).join(', ')}]`;

function modelLines({ provider, name, base_url, api_key_env }: ModelSpec): string {
  if (!base_url) return `model: ${scalar(`${provider}/${name}`)}`;
  const keys = Object.entries({ provider, name, base_url, api_key_env }).filter(([, value]) => value);
  return `model:\n${keys.map(([key, value]) => `  ${key}: ${scalar(String(value))}`).join('\n')}`;
}

export function starterTask(model: ModelSpec, policy: string, toolchain?: Toolchain): string {
  const unset = toolchain ? '' : '# ';
  const commands = flow(toolchain?.commands ?? ['make test']);
  return `prompt: Do what the issue or the request asks, with the smallest change that does it well. Add a test where one fits.
${modelLines(model)}
policy: ${policy}

# What the model may run while it plans, on a throw-away copy.
${unset}probes: ${commands}
# What the runner itself runs after the change. All must pass.
${unset}verify: ${commands}
# The network for those commands.
hosts: ${flow(toolchain?.hosts ?? [])}

limits: { minutes: 30, tokens: 2000000 }
publish: pull_request
`;
}

export const STARTER_POLICY = `# Reads run. Every other command and every edit must be in the plan that a person approved.
# To see what this allows: runner explain --policy .github/runner/policy.yaml --mode act -- COMMAND
rules:
  - { tool_id: shell_exec, command: "git push*", decision: deny, reason: The runner publishes the change itself }
command_blacklist: ["sudo *"]
paths:
  protected: [".github/**"]
  secret: [".env*"]
limits: { minutes: 60 }
# With "required", a run stops where commands cannot be isolated.
sandbox: auto
approvals: { permission: write, count: 1, expires: 7d }
`;

export function starterWorkflow(task: string, key: string | undefined, toolchain?: Toolchain): string {
  const steps = [
    'uses: actions/checkout@v7\nwith:\n  persist-credentials: false',
    ...(toolchain?.setup ?? []),
    `uses: ${ACTION}\nwith:\n  task: ${task}\n  install-sandbox: true${key ? `\nenv:\n  ${key}: \${{ secrets.${key} }}` : ''}`,
  ];
  return `# Comment \`/runner plan\` on an issue or a pull request, then approve the plan that comes back.
name: Runner
on:
  issue_comment:
    types: [created]

permissions:
  contents: write
  issues: write
  pull-requests: write

jobs:
  runner:
    if: contains(github.event.comment.body, '/runner')
    runs-on: ubuntu-latest
    steps:
${steps.map((step) => `      - ${step.replaceAll('\n', '\n        ')}\n`).join('')}`;
}
