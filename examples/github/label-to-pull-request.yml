# Label an issue `docs`, and one job opens a pull request: a standing approval covers small changes to the manual.
# A plan that it does not cover waits in the issue for `/runner approve`.
name: Docs, from a label
on:
  issues:
    types: [labeled]
  issue_comment:
    types: [created]

permissions:
  contents: write
  issues: write
  pull-requests: write

jobs:
  docs:
    if: >-
      github.event.label.name == 'docs' ||
      (contains(github.event.issue.labels.*.name, 'docs') && contains(github.event.comment.body, '/runner'))
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/gated-runner@v1
        with:
          task: .github/runner/docs.yaml
          install-sandbox: true
          on-pause: succeed
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
