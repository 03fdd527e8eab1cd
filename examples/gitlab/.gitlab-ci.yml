# Approval by a manual job. Run a pipeline, read the plan in the log of `plan`, and start `act` to approve it.
# If `act` stops at an amendment, or after `answer`: run `plan` again, read it, and run `act` again.
# It needs the task.yaml and policy.yaml beside this file, and the masked variables ANTHROPIC_API_KEY and GITLAB_TOKEN.
workflow:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE =~ /^(web|schedule)$/

stages: [plan, act]

default:
  image: node:24
  before_script:
    - command -v bwrap || (apt-get update -qq && apt-get install -y -qq bubblewrap)
    - command -v gated-runner || npm install --global --allow-git=all "git+https://github.com/OWNER/gated-runner.git#v1"
    # The state lives on the remote, so git needs the token. This keeps it out of files that the agent can read.
    - git remote set-url origin "$CI_PROJECT_URL.git"
    - export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$CI_PROJECT_URL.git.extraheader"
    - 'export GIT_CONFIG_VALUE_0="Authorization: Basic $(printf oauth2:%s "$GITLAB_TOKEN" | base64 -w0)"'

plan:
  stage: plan
  script:
    # Plans unless a plan, an amendment or a question is waiting. Exit 4 is a new question.
    - gated-runner run task.yaml --store git --json --outputs .git/outputs.env > /dev/null || test $? = 4
    - gated-runner show task.yaml --store git
    # GitLab takes at most 5 KB of variables, so pass on only the id.
    - grep '^RUNNER_PLAN_ID=' .git/outputs.env > plan.env
  artifacts:
    reports:
      dotenv: plan.env

act:
  stage: act
  when: manual
  needs: [plan]
  environment: agent # Protect it, to choose who may start this job.
  script:
    - test -n "$RUNNER_PLAN_ID" || exit 0 # Planning found nothing to do.
    - gated-runner approve task.yaml "$RUNNER_PLAN_ID" --store git
    - exec gated-runner run task.yaml --store git # Acts, and opens the merge request.
  allow_failure:
    exit_codes: [4] # It stopped at an amendment or a question.
  artifacts:
    when: always
    access: developer
    paths: [.runner/]

# Answers a question, or sends a plan back. Start it from the job's page, with the variable ANSWER.
answer:
  stage: act
  when: manual
  needs: [plan]
  environment: agent
  script:
    - gated-runner reject task.yaml "$RUNNER_PLAN_ID" --feedback="${ANSWER:?Set the variable ANSWER}" --store git
