# Releases the version that package.json names on main.
name: Release
on: workflow_dispatch

permissions:
  contents: read

concurrency: release

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  release:
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: gh auth setup-git
      - run: bash scripts/release.sh
