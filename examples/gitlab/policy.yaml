sandbox: required
network: { allow: [registry.npmjs.org] }
paths: { protected: [.gitlab-ci.yml, ".gitlab/**"] }
limits: { daily_cost_usd: 10 }
