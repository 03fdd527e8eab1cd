# Add this beside issue-to-pull-request.yml, and `/runner` also works in a review and in a comment on the diff.
# GitHub takes this file from the pull request for both events, so whoever can push can change it. Forks get no secrets.
name: Runner, in reviews
on:
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]

permissions:
  actions: read
  contents: write
  issues: write
  pull-requests: write

jobs:
  runner:
    if: contains(github.event.review.body, '/runner') || contains(github.event.comment.body, '/runner')
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: OWNER/gated-runner@v1
        with:
          task: .github/runner/resolve.yaml
          install-sandbox: true
          on-pause: succeed
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
