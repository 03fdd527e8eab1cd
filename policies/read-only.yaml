# For reviews and reports: the agent may look, and no plan, approver or switch lets it change anything.
approval_mode: deny
rules:
  - { operation: set, decision: deny, reason: This policy is read-only }
confirm: { bash: true, write: true, memory: true, git: true }
plan_mode: { rehearse: false }
approvals: { trust: [] }
