prompt: Fix the value.
model: replay/replay.yaml
policy: policy.yaml
tools: [memory]
verify: [grep -q fixed value.txt]
