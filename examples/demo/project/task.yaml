name: fix-slug
prompt: slug('Plan, approve, act') gives "plan- approve, act". Fix that, and add a test.
model: replay/replay.yaml # a script of model turns; --model takes a real one
policy: default
rehearse: true
verify: [npm test]
