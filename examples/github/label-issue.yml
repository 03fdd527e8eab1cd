# Label a new issue with the model's answer. The model changes nothing, so there is no plan to approve.
# It runs for issues that were opened by somebody who may plan.
name: Label issue
on:
  issues:
    types: [opened]

permissions:
  contents: write
  issues: write

jobs:
  label:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: triage
        uses: OWNER/gated-runner@v1
        with:
          task: .github/runner/triage.yaml
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      # The schema allows only known labels. Even so, the value reaches the shell as a variable, never as script.
      - if: steps.triage.outputs.output != ''
        run: gh issue edit "$ISSUE" --add-label "$LABEL"
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUE: ${{ github.event.issue.html_url }}
          LABEL: ${{ fromJSON(steps.triage.outputs.output || '{}').label }}
