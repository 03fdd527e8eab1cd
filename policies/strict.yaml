# For short, closely watched tasks: every change needs an entry in the plan, whatever the approver or a switch says.
approval_mode: ask
confirm: { bash: true, write: true, memory: true, git: true }
approvals: { trust: [] }

limits: { iterations: 20, tool_calls_per_iteration: 5, tokens: 128000 }
rate_limit: { per_minute: 30 }

# While planning: only these commands, one at a time, with no pipes, redirections or substitutions.
plan_mode:
  shell_allowlist: [ls, cat, grep, rg, find, git status, git log, git diff, git show]
  operators: reject
  rehearse: false

# On top of the floor, which already refuses `rm -rf /`, fork bombs and writes to devices or system folders.
command_blacklist:
  - sudo
  - doas
  - eval
  - exec
  - system
  - "dd if="
  - "mkfs."
  - chmod 777 /
  - mv / /dev/null
  - nc -l
  - iptables
  - shutdown
  - reboot
  - "curl * | sh"
  - "curl * | bash"
  - "wget * | sh"
  - "wget * | bash"
  - /etc/passwd
  - /etc/shadow
  - /proc/sys/
  # Python that starts other programs.
  - "python*os.system*"
  - "python*subprocess*"
  - "python*import os*"
  - "python*__import__*"
