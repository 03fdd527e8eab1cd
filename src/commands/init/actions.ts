/* Workflows for GitHub Actions, and for Gitea's, which reads the same format. */
import type { ProjectFiles } from '../../config/toolchain/toolchain.ts';
import { PLACEHOLDER, type RunnerSource } from './source.ts';
import type { CiNeeds, CiStarter } from './starter.ts';

const GITEA_SECRET = 'RUNNER_TOKEN';

/** What sets one forge's workflow apart. */
interface ActionsDialect {
  folder: string;
  action(source: RunnerSource): string;
  inputs: string[];
  /** What a person must set on the forge. */
  settings: string[];
}

function workflow({ task, secrets, variables, toolchain, source }: CiNeeds, dialect: ActionsDialect): string {
  const inputs = [`task: ${task}`, 'install-sandbox: true', 'on-pause: succeed', ...dialect.inputs];
  const taken = (store: string, names: string[]): string =>
    names.map((name) => `\n  ${name}: \${{ ${store}.${name} }}`).join('');
  const env = taken('secrets', secrets) + taken('vars', variables);
  const steps = [
    'uses: actions/checkout@v7\nwith:\n  persist-credentials: false',
    ...(toolchain?.steps ?? []),
    `uses: ${dialect.action(source ?? PLACEHOLDER)}\nwith:\n  ${inputs.join('\n  ')}${env && `\nenv:${env}`}`,
  ];
  return `# Comment \`/runner plan\` on an issue or a pull request, then approve the plan that comes back.
name: Runner
on:
  issue_comment:
    types: [created]

permissions:
  actions: read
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

function actionsStarter(dialect: ActionsDialect): CiStarter {
  const { folder, settings } = dialect;
  const pipeline = `${folder}/workflows/runner.yml`;
  return {
    folder,
    pipeline,
    protect: [...new Set([`${folder}/**`, '.github/**'])],
    token: 'GITHUB_TOKEN',
    files: (needs) => ({ [pipeline]: workflow(needs, dialect) }),
    steps: ({ secrets, variables }) => [
      ...secrets.map((name) => `Add the repository secret ${name}.`),
      ...variables.map((name) => `Add the repository variable ${name}, if CI needs the value that it has here.`),
      ...settings,
    ],
  };
}

export const githubStarter = (): CiStarter =>
  actionsStarter({
    folder: '.github',
    action: ({ repository, ref }) => `${repository}@${ref}`,
    inputs: [],
    settings: ['In Settings > Actions > General, allow GitHub Actions to create pull requests.'],
  });

export function giteaStarter({ hasFolder }: ProjectFiles): CiStarter {
  // Once .gitea/workflows exists, Gitea no longer runs what is in .github/workflows.
  const folder = hasFolder('.github/workflows') && !hasFolder('.gitea/workflows') ? '.github' : '.gitea';
  return actionsStarter({
    folder,
    // Without the server, Gitea would look on github.com.
    action: ({ server, repository, ref }) => `${server}/${repository}@${ref}`,
    inputs: [`github-token: \${{ secrets.${GITEA_SECRET} }}`, 'upload: false'],
    settings: [
      `Add the repository secret ${GITEA_SECRET}: the token of an account, kept for this, that is an admin of the ` +
        "repository. The job's own token cannot look up who may approve.",
    ],
  });
}
