# Save as .github/runner/upgrade-policy.yaml
rules:
  # Approved in advance, so a plan that forgets one of these does not pause for it.
  - { tool_id: shell_exec, command: "npm update", decision: allow }
  - { tool_id: shell_exec, command: "npm dedupe", decision: allow }
  - { tool_id: shell_exec, command: "npm run lint", decision: allow }
paths: { protected: [".github/**"] }
limits: { daily_cost_usd: 20 }
approvals: { permission: write, short: true }
