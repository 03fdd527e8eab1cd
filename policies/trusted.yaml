# For tasks and repositories that you trust: once a plan is approved, commands and edits need no entry in it.
# The floor, the protected and secret paths and the sandbox still hold, and risky git operations still need an entry.
confirm: { bash: false, write: false, memory: false, git: true }
agents: [claude, codex, gemini, command]
