# Save as .github/runner/fix-ci.yaml
prompt: The tests fail on this pull request. Find the cause and mend it. Do not weaken or skip a test.
model: anthropic/claude-sonnet-5-6
when: "! npm test"
probes: [npm test]
verify: [npm test]
limits: { tokens: 1000000 }
publish: push
