# Comment `/runner plan` on an issue. Claude Code does the work in the sandbox, and you approve its diff.
name: Runner with Claude Code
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
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: npm install -g @anthropic-ai/claude-code@2.1.358
      - uses: OWNER/gated-runner@v1
        with:
          task: .github/runner/own-agent.yaml
          install-sandbox: true
          on-pause: succeed
        env:
          # The runner keeps the key. Claude Code gets a stand-in.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
