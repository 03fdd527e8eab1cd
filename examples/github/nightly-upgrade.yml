# Each night, plan an upgrade of what is outdated. The task keeps one issue, and is silent when there is nothing to do.
name: Nightly upgrade
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      request:
        description: What to ask for, on top of the task's prompt
  issue_comment:
    types: [created]

permissions:
  contents: write
  issues: write
  pull-requests: write

jobs:
  upgrade:
    # Of comments, it hears only the commands in its own issue.
    if: >-
      github.event_name != 'issue_comment' ||
      (contains(github.event.issue.body, 'task=upgrade ') && contains(github.event.comment.body, '/runner'))
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: OWNER/gated-runner@v1
        with:
          task: .github/runner/upgrade.yaml
          install-sandbox: true
          on-pause: succeed
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
