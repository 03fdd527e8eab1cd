prompt: Fix the value.
model: replay/replay.yaml
policy: policy.yaml
verify: [grep -q fixed value.txt]
publish: pull_request
