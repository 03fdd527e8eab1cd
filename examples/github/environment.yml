# No comments: the plan is the first job's summary, and a reviewer approves it by releasing the second job.
# Create an Environment named `agent` with required reviewers. In a private repository that takes GitHub Enterprise.
name: Runner, through an Environment
on:
  workflow_dispatch:
    inputs:
      request:
        description: What to do
        required: true

permissions: {}

jobs:
  plan:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      status: ${{ steps.runner.outputs.status }}
      plan-id: ${{ steps.runner.outputs.plan-id }}
      needs-model: ${{ steps.runner.outputs.needs-model }}
      artifact: ${{ steps.runner.outputs.artifact }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: runner
        uses: OWNER/gated-runner@v1
        with:
          task: .github/runner/resolve.yaml
          mode: plan
          install-sandbox: true
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

  act:
    needs: plan
    if: needs.plan.outputs.status == 'planned'
    runs-on: ubuntu-latest
    environment: agent
    permissions:
      actions: read
      contents: read
    outputs:
      status: ${{ steps.act.outputs.status }}
      artifact: ${{ steps.act.outputs.artifact }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: ${{ needs.plan.outputs.artifact }}
          path: ${{ runner.temp }}/run
      - id: act
        uses: OWNER/gated-runner@v1
        with:
          task: .github/runner/resolve.yaml
          mode: act
          approved-plan: ${{ needs.plan.outputs.plan-id }}
          dir: ${{ runner.temp }}/run
          install-sandbox: true
        env:
          ANTHROPIC_API_KEY: ${{ needs.plan.outputs.needs-model == 'true' && secrets.ANTHROPIC_API_KEY || '' }}

  # A job of its own, so that the model's job has no write token and a second try costs no model call.
  publish:
    needs: act
    if: needs.act.outputs.status == 'succeeded'
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: ${{ needs.act.outputs.artifact }}
          path: ${{ runner.temp }}/run
      - uses: OWNER/gated-runner@v1
        with:
          task: .github/runner/resolve.yaml
          mode: publish
          dir: ${{ runner.temp }}/run
