# Used where neither the task nor a flag names a policy: reads run, and all else needs the approved plan.
# It sets only `agents`, so --yes and the REQUIRE_*_CONFIRMATION variables apply to it. Every policy starts from these values:
#
#   approval_mode: ask
#   default_by_operation: { get: allow, set: ask }
#   default_decision: ask
#   confirm: { bash: true, write: true, memory: false, git: true }
#   plan_mode: { operators: parse, mcp: read_only, rehearse: true }
#   paths: { allow: ["."], protected: [".github/workflows/**"], secret: [".env*"] }
#   network: { allow: ["*"], private: [] }
#   sandbox: auto
#   approvals:
#     permission: write
#     count: 1
#     self: true
#     forks: false
#     expires: 7d
#     drift: relevant
#     trust: [bash, write, memory, git]
agents: [claude, codex, gemini, command]
