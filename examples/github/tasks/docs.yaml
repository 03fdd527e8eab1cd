# Save as .github/runner/docs.yaml, beside standing.yaml
prompt: Fix the manual in docs/ as the issue asks. Check each claim against the code.
model: anthropic/claude-sonnet-5-5
policy: standing.yaml
rehearse: true
limits: { cost_usd: 2 }
publish: pull_request
