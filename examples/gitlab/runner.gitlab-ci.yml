# Comment `/runner plan` on an issue or a merge request, then approve the plan that comes back.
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
    - command -v gated-runner || npm install --global --allow-git=all "git+https://github.com/OWNER/gated-runner.git#v1"
    # Takes the job's token out of .git/config, which the agent can read.
    - git remote set-url origin "$CI_PROJECT_URL.git"
    - exec gated-runner respond .gitlab/runner/resolve.yaml
  allow_failure:
    exit_codes: [3, 4] # The comment was refused, or the work waits for a person.
  artifacts:
    when: always
    access: developer
    paths: [.runner/]
