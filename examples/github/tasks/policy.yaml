# Save as .github/runner/policy.yaml. It applies to the tasks that name it.
paths: { protected: [".github/**"] }
limits: { daily_cost_usd: 20 }
approvals: { permission: write, count: 1, short: true }
