# Signs the in-toto statement of each change that is published: who asked, who approved, the checks and the patch.
# In a public repository the signed statement is public for good. A private one needs GitHub Enterprise Cloud.
# To verify: gh attestation verify changes.patch --repo OWNER/NAME --predicate-type urn:gated-runner:change:v1
name: Runner, attested
on:
  issue_comment:
    types: [created]

permissions: {}

jobs:
  runner:
    if: contains(github.event.comment.body, '/runner')
    runs-on: ubuntu-latest
    permissions:
      contents: write
      issues: write
      pull-requests: write
    outputs:
      artifact: ${{ steps.runner.outputs.attestation-path && steps.runner.outputs.artifact }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: runner
        uses: OWNER/gated-runner@v1
        with:
          task: .github/runner/resolve.yaml
          install-sandbox: true
          on-pause: succeed
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

  # A job of its own, so that the one that runs the model cannot sign.
  attest:
    needs: runner
    if: needs.runner.outputs.artifact
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      attestations: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: ${{ needs.runner.outputs.artifact }}
      - run: jq .predicate attestation.json > predicate.json
      - uses: actions/attest@v4
        with:
          subject-path: changes.patch
          predicate-type: urn:gated-runner:change:v1
          predicate-path: predicate.json
