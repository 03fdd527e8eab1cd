# A policy layer. Save as policies/organisation.yaml in the central repository.
sandbox: required
network: { allow: [registry.npmjs.org] }
paths: { protected: [".github/**"] }
command_blacklist: ["npm publish*"]
limits: { tokens: 2000000, minutes: 30, daily_cost_usd: 10 }
models: ["anthropic/*"]
approvals: { permission: maintain, expires: 5d }
