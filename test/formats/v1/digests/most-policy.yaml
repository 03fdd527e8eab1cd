approval_mode: ask
rules:
  - { tool_id: shell_exec, operation: set, command: 'npm publish*', decision: deny, reason: Never, per_minute: 3 }
default_by_operation: { get: allow, set: ask }
default_decision: deny
confirm: { bash: true, write: false, memory: true, git: false }
plan_mode: { shell_allowlist: [cat], operators: reject, mcp: all }
paths: { allow: ['.'], protected: ['infra/**'], secret: ['*.pem'] }
command_blacklist: ['terraform *']
rate_limit: { per_minute: 100, cooldown: 1 }
limits: { iterations: 50, minutes: 30 }
network: { allow: ['*.example.com'], private: [registry.example.com] }
sandbox: off
approvals:
  permission: maintain
  users: [approver]
  teams: [acme/core]
  count: 2
  self: false
  forks: true
  expires: 12h
  drift: none
  signers: signers
  trust: [write]
  standing:
    - { name: docs, expires: 2999-01-01, task: 'm*', commands: [make], paths: ['docs/**'], hosts: [a.example.com], tools: [mcp__local__a], budget: { minutes: 5 }, diff_lines: 10 }
hooks:
  post_tool_use:
    - { type: http, url: 'http://127.0.0.1:${PORT}/', headers: { X-Name: a }, secret_env: HOOK_KEY, format: slack, matcher: web_fetch }
