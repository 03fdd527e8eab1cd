import type { ProjectFiles } from '../../config/toolchain/toolchain.ts';
import { TOKEN_NEEDED } from '../../forge/gitlab/access.ts';
import { PLACEHOLDER } from './source.ts';
import type { CiNeeds, CiStarter } from './starter.ts';

const ROOT_FILE = '.gitlab-ci.yml';
const PIPELINE = '.gitlab/runner.gitlab-ci.yml';
const INCLUDE = `include: [{ local: ${PIPELINE} }]`;

function job({ task, toolchain, source = PLACEHOLDER }: CiNeeds): string {
  const managers = toolchain?.ecosystem === 'npm' ? (toolchain.steps ?? []) : [];
  const installs = managers.flatMap((step) => /^run: (.*)/.exec(step)?.[1] ?? []);
  return `# Comment \`/runner plan\` on an issue or a merge request, then approve the plan that comes back.
# A comment webhook starts this job through the trigger API, and a schedule finds what the webhook missed.
runner:
  image: node:24
  inherit: { default: false }
  needs: []
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE =~ /^(trigger|schedule)$/
  script:
    - test -z "$TRIGGER_PAYLOAD" || grep -qi /runner "$TRIGGER_PAYLOAD" || exit 0
    - command -v bwrap || (apt-get update -qq && apt-get install -y -qq bubblewrap)
    - command -v gated-runner || npm install --global --allow-git=all "git+${source.server}/${source.repository}.git#${source.ref}"
${installs.map((line) => `    - ${line}\n`).join('')}    # Takes the job's token out of .git/config, which the agent can read.
    - git remote set-url origin "$CI_PROJECT_URL.git"
    - exec gated-runner respond ${task}
  allow_failure:
    exit_codes: [3, 4] # The comment was refused, or the work waits for a person.
  artifacts:
    when: always
    access: developer
    paths: [.runner/]
`;
}

export function gitlabStarter({ has, text }: ProjectFiles): CiStarter {
  const joinsOthers = has(ROOT_FILE) && !text(ROOT_FILE).includes(PIPELINE);
  return {
    folder: '.gitlab',
    pipeline: PIPELINE,
    protect: ['.gitlab/**', ROOT_FILE],
    token: 'GITLAB_TOKEN',
    files: (needs) => ({ [PIPELINE]: job(needs), [ROOT_FILE]: `${INCLUDE}\n` }),
    steps: ({ secrets, variables, toolchain }) =>
      [
        joinsOthers &&
          `Add \`${INCLUDE}\` to ${ROOT_FILE}. The job is in the stage \`test\`. Every comment will start a pipeline ` +
            'on the default branch, so keep your other jobs out of it: start their rules with ' +
            '`{ if: $CI_PIPELINE_SOURCE =~ /^(trigger|schedule)$/, when: never }`.',
        toolchain?.ecosystem !== 'npm' &&
          "Give the job an `image` that has Node 20.19 or later and the project's tools.",
        `In Settings > CI/CD > Variables, add ${['GITLAB_TOKEN', ...secrets].join(', ')}, masked and protected, and ` +
          `allow no one to use pipeline variables. ${TOKEN_NEEDED}`,
        variables.length > 0 && `Set ${variables.join(', ')} in the job, as on this machine.`,
        'Create a pipeline trigger token, and a webhook for comments with the URL ' +
          'https://HOST/api/v4/projects/ID/ref/BRANCH/trigger/pipeline?token=TOKEN, where BRANCH is the default one.',
        'Add a pipeline schedule on that branch, for the comments that the webhook misses.',
      ].filter((step) => typeof step === 'string'),
  };
}
