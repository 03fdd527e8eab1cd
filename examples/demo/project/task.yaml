name: fix-tests
prompt: Make the failing tests pass.
model: replay/replay.yaml # a script of model turns; --model takes a real one
policy: default
probes: [npm test]
verify: [npm test]
