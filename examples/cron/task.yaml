name: upgrade
prompt: Upgrade the outdated dependencies within their semver ranges, and fix whatever that breaks.
model: anthropic/claude-sonnet-5-5
policy: policy.yaml
rehearse: true
# A new major version keeps `when` true, so without these two every tick would plan again.
every: 24h
limits: { daily_cost_usd: 5 }
setup: [npm ci]
when: "! npm outdated"
verify: [npm test]
hosts: [registry.npmjs.org]
publish: pull_request
