# What a model might say, written out. The gate, the tools and the checks that answer it are real.
plan:
  - calls:
      - { tool: read_file, input: { path: src/slug.js } }
      - { tool: read_file, input: { path: test/slug.test.js } }
  - calls:
      - tool: edit_file
        input: { path: src/slug.js, old_string: "/[^a-z0-9]/", new_string: "/[^a-z0-9]+/g" }
      - tool: edit_file
        input:
          path: test/slug.test.js
          old_string: "'hello-world'));"
          new_string: |-
            'hello-world'));
            test('joins every word', () => assert.equal(slug('Plan, approve, act'), 'plan-approve-act'));
  - calls:
      - tool: submit_plan
        input:
          summary: Make slug() replace every run of separators
          findings: The pattern had no `g` flag and no `+`, so it replaced only the first character.
