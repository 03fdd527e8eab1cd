rules: [{ decision: allow }]
default_by_operation: {}
confirm: {}
plan_mode: {}
paths: {}
rate_limit: { per_minute: 100 }
network: {}
approvals:
  standing: [{ name: nothing, expires: 2999-01-01 }]
hooks:
  pre_tool_use: [{ type: http, url: 'http://127.0.0.1:${PORT}/', matcher: web_fetch }]
