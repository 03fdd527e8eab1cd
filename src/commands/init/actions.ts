/* Workflows for GitHub Actions, and for Gitea's, which reads the same format. */
import type { ProjectFiles } from '../../config/toolchain/toolchain.ts';
import type { CiNeeds, CiStarter } from './starter.ts';

const ACTION = 'OWNER/gated-runner@v1';
const GITEA_SECRET = 'RUNNER_TOKEN';

function workflow({ task, secrets, toolchain }: CiNeeds, inputs: string[]): string {
  const env = secrets.map((name) => `\n  ${name}: \${{ secrets.${name} }}`).join('');
  const steps = [
    'uses: actions/checkout@v7\nwith:\n  persist-credentials: false',
    ...(toolchain?.steps ?? []),
    `uses: ${ACTION}\nwith:\n  ${[`task: ${task}`, ...inputs].join('\n  ')}${env && `\nenv:${env}`}`,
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

function actionsStarter(folder: string, inputs: string[], settings: string[]): CiStarter {
  const pipeline = `${folder}/workflows/runner.yml`;
  return {
    folder,
    pipeline,
    protect: [...new Set([`${folder}/**`, '.github/**'])],
    token: 'GITHUB_TOKEN',
    files: (needs) => ({ [pipeline]: workflow(needs, ['install-sandbox: true', ...inputs]) }),
    steps: ({ secrets, variables }) => [
      `The Action has no published address, so \`${ACTION}\` in the workflow is a placeholder and will not run. ` +
        'Push gated-runner to a repository of your own, and name that repository and a tag or commit there.',
      ...secrets.map((name) => `Add the repository secret ${name}.`),
      ...(variables.length > 0 ? [`Set ${variables.join(', ')} in the workflow, as on this machine.`] : []),
      ...settings,
    ],
  };
}

export const githubStarter = (): CiStarter =>
  actionsStarter('.github', [], ['In Settings > Actions > General, allow GitHub Actions to create pull requests.']);

export function giteaStarter({ hasFolder }: ProjectFiles): CiStarter {
  // Once .gitea/workflows exists, Gitea no longer runs what is in .github/workflows.
  const folder = hasFolder('.github/workflows') && !hasFolder('.gitea/workflows') ? '.github' : '.gitea';
  return actionsStarter(
    folder,
    [`github-token: \${{ secrets.${GITEA_SECRET} }}`, 'upload: false'],
    [
      `Add the repository secret ${GITEA_SECRET}: the token of an account, kept for this, that is an admin of the ` +
        "repository. The job's own token cannot look up who may approve.",
      'Write the Action as a whole URL, or Gitea looks for it on github.com.',
    ],
  );
}
