plan:
  - calls: [{ tool: submit_plan, input: { summary: Fix `value.txt`, findings: "It is <b>broken</b>, @writer says.", steps: [Read it, Fix it], commands: [touch value.txt], paths: [value.txt] } }]
act:
  - calls:
      - { tool: read_file, input: { path: value.txt } }
      - { tool: write_file, input: { path: value.txt, content: "fixed\n" } }
  - calls: [{ tool: finish, input: { summary: Fixed it. } }]
