# Save as .github/runner/standing.yaml. A plan within these bounds needs no comment; people review its pull request.
paths: { protected: [".github/**"] }
limits: { daily_cost_usd: 20 }
approvals:
  short: true
  standing:
    - name: small-docs
      expires: 2027-12-31
      task: docs
      paths: ["docs/**"]
      budget: { cost_usd: 2 }
      diff_lines: 200
