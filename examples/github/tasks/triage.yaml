# Save as .github/runner/triage.yaml, beside triage.schema.json
prompt: Read the issue and the code that it is about, and choose its label. Change nothing, and submit no plan.
model: anthropic/claude-sonnet-5-5
policy: read-only
output: triage.schema.json
limits: { cost_usd: 0.5 }
