# When the workflow named CI fails on a pull request, propose a fix there. Once approved, it is pushed to that branch.
name: Fix failing CI
on:
  workflow_run:
    workflows: [CI]
    types: [completed]
  issue_comment:
    types: [created]

permissions:
  actions: read
  contents: write
  issues: write
  pull-requests: write

jobs:
  fix:
    if: >-
      (github.event.workflow_run.conclusion == 'failure' &&
      github.event.workflow_run.pull_requests[0].base.repo.id == github.event.repository.id) ||
      (github.event.issue.pull_request && contains(github.event.comment.body, '/runner'))
    runs-on: ubuntu-latest
    steps:
      # This is the default branch. The runner fetches the pull request itself, and runs its code in the sandbox only.
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: OWNER/gated-runner@v1
        with:
          task: .github/runner/fix-ci.yaml
          install-sandbox: true
          on-pause: succeed
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
