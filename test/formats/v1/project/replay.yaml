plan:
  - calls: [{ tool: submit_plan, input: { summary: Fix it, findings: It is broken., steps: [Fix it], paths: [value.txt] } }]
act:
  - calls:
      - { tool: read_file, input: { path: value.txt } }
      - { tool: write_file, input: { path: value.txt, content: "fixed\n" } }
      - { tool: memory_store, input: { content: The value lives in value.txt. } }
      - { tool: request_approval, input: { reason: The notes need it too., paths: [notes.txt] } }
