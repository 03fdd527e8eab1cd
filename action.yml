name: Gated Runner
description: A coding agent that plans in a comment, acts only on the plan that you approved, and opens a pull request.
branding:
  icon: check-square
  color: green

inputs:
  task:
    description: The task file. On a pull request it is read from the base branch.
    required: true
  mode:
    description: "`auto` picks the step from the event. `plan`, `claim`, `act` and `publish` take that step only."
    default: auto
  policy:
    description: Policy layers to add to the task's, one on each line. `owner/repo/path@ref` reads one from another repository.
  model:
    description: "`provider/name`, in place of the task's model."
  inputs:
    description: The task's inputs, one `KEY=VALUE` on each line, or a JSON object. Use JSON for text that others wrote.
  github-token:
    description: The token for comments, the stored plan, the branch and the pull request.
    default: ${{ github.token }}
  approval-file:
    description: An approval written by `runner approve`. On an issue or a pull request it must be signed.
  approved-plan:
    description: The id of the plan that the reviewers of this job's Environment approved by releasing the job.
  read-only:
    description: Write nothing to GitHub, and leave the work in the artifact for a `publish` job.
    default: "false"
  on-pause:
    description: "`succeed` keeps the step green while it waits for a person: for an amendment, an answer or another approval."
    default: fail
  upload:
    description: Upload the run folder as an artifact. It holds the transcripts.
    default: "true"
  install-sandbox:
    description: Install bubblewrap and permit it, which GitHub's Ubuntu runners need. Uses `sudo` and `apt-get`.
    default: "false"
  workspace:
    description: The checkout to work in, if it is not the job's workspace.
  repository:
    description: The `owner/name` of that checkout.
    default: ${{ github.repository }}
  dir:
    description: The run folder, if not `.runner/<task name>` in the checkout.

outputs:
  status:
    description: How the step ended, such as `planned`, `succeeded`, `skipped` or `failed`.
  reason:
    description: Why it failed, paused or was not approved.
  plan-id:
    description: The plan's id, which is a digest of everything in it.
  needs-model:
    description: "`false` when the plan that was just made or claimed is only a diff to apply, so that the next job needs no model key."
  plan-path:
    description: The path of `plan.json`.
  patch-path:
    description: The path of `changes.patch`.
  audit-path:
    description: The path of the audit trail.
  audit-digest:
    description: The hash of the trail's last record, for `runner audit verify --digest`.
  attestation-path:
    description: The path of the in-toto statement of a change that was published.
  webhooks:
    description: The receipts of webhook deliveries, as JSON.
  pr-url:
    description: The pull request that was opened or updated.
  cost-usd:
    description: What the model cost, in US dollars. Empty when the price is unknown.
  output:
    description: The model's answer as JSON, for a task with an `output` schema.
  result:
    description: The whole result, as JSON.
  artifact:
    description: The name of the artifact that holds the run folder, where one could be uploaded.

runs:
  using: node24
  main: dist/action.js
