# One task over many repositories, from a central one, under a policy that none of them can loosen.
# Each repository gets the plan in an issue of its own. The next run acts on those that were approved there.
# The central repository holds tasks/upgrade.yaml and tasks/upgrade-policy.yaml in .github/runner/, and policies/organisation.yaml.
# Install a GitHub App that may write contents, issues and pull requests on each of the others.
name: Fleet upgrade
on:
  schedule:
    - cron: "17 3 * * 1-5"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      max-parallel: 5
      matrix:
        repository: [api, billing, web]
    steps:
      - id: token
        uses: actions/create-github-app-token@v3.1.1
        with:
          client-id: ${{ vars.RUNNER_CLIENT_ID }}
          private-key: ${{ secrets.RUNNER_APP_KEY }}
          repositories: ${{ matrix.repository }}
          permission-contents: write
          permission-issues: write
          permission-pull-requests: write
      - uses: actions/checkout@v7
        with:
          path: central
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: ${{ github.repository_owner }}/${{ matrix.repository }}
          token: ${{ steps.token.outputs.token }}
          path: target
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: OWNER/gated-runner@v1
        with:
          task: central/.github/runner/upgrade.yaml
          policy: central/policies/organisation.yaml
          workspace: target
          repository: ${{ github.repository_owner }}/${{ matrix.repository }}
          github-token: ${{ steps.token.outputs.token }}
          install-sandbox: true
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

  report:
    needs: run
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: runner-*
          path: runs
      - run: npm install --allow-git=all github:OWNER/gated-runner#v1
      - run: npx --no runner report runs --format markdown >> "$GITHUB_STEP_SUMMARY"
