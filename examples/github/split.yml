# The job that runs the model holds no write token. The jobs that hold one run no model and no repository code.
name: Runner, split
on:
  issue_comment:
    types: [created]

permissions: {}

jobs:
  claim:
    if: contains(github.event.comment.body, '/runner')
    runs-on: ubuntu-latest
    permissions:
      contents: write
      issues: write
      pull-requests: write
    outputs:
      status: ${{ steps.runner.outputs.status }}
      needs-model: ${{ steps.runner.outputs.needs-model }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: runner
        uses: OWNER/gated-runner@v1
        with:
          task: .github/runner/resolve.yaml
          mode: claim
          on-pause: succeed

  work:
    needs: claim
    if: needs.claim.outputs.status == 'succeeded'
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      issues: read
      pull-requests: read
    outputs:
      artifact: ${{ steps.runner.outputs.artifact }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: runner
        uses: OWNER/gated-runner@v1
        with:
          task: .github/runner/resolve.yaml
          read-only: true
          install-sandbox: true
          on-pause: succeed
        env:
          # The job that applies an approved diff gets no key.
          ANTHROPIC_API_KEY: ${{ needs.claim.outputs.needs-model == 'true' && secrets.ANTHROPIC_API_KEY || '' }}

  # It runs after a failure too, to save the work and to say what went wrong.
  publish:
    needs: [claim, work]
    if: always() && needs.claim.outputs.status == 'succeeded'
    runs-on: ubuntu-latest
    permissions:
      contents: write
      issues: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - if: needs.work.outputs.artifact
        uses: actions/download-artifact@v8
        with:
          name: ${{ needs.work.outputs.artifact }}
          path: ${{ runner.temp }}/run
      - uses: OWNER/gated-runner@v1
        with:
          task: .github/runner/resolve.yaml
          mode: publish
          on-pause: succeed
          dir: ${{ runner.temp }}/run
