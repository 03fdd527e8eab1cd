# Read the plan in the first job's log. Starting the manual job approves it.
# Set ANTHROPIC_API_KEY, and RUNNER_PUSH_TOKEN (a project token with write_repository), as masked variables.
stages: [plan, act]

default:
  image: node:24
  before_script:
    - npm install --global "git+https://github.com/OWNER/gated-runner.git#v1"
    # The git store lives on the remote, so running the manual job twice does not act twice.
    - git remote set-url origin "https://oauth2:${RUNNER_PUSH_TOKEN}@${CI_SERVER_HOST}/${CI_PROJECT_PATH}.git"
  artifacts:
    when: always
    paths: [.runner/]

plan:
  stage: plan
  script:
    - runner plan task.yaml --store git --outputs outputs.env
    # GitLab takes at most 5 KB of variables, so pass on only the id.
    - grep '^RUNNER_PLAN_ID=' outputs.env > plan.env
  artifacts:
    when: always
    paths: [.runner/]
    reports:
      dotenv: plan.env

act:
  stage: act
  when: manual
  needs: [plan]
  environment: agent # Protect it, to choose who may start this job.
  script:
    - test -n "$RUNNER_PLAN_ID" || exit 0 # Planning found nothing to do.
    - runner approve task.yaml "$RUNNER_PLAN_ID" --store git
    - runner act task.yaml --store git
    - runner publish task.yaml --store git # With `publish: push` in the task.
