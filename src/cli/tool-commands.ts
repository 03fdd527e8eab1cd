import { type CliCommand, JSON_FLAG, POLICY_FLAGS, TASK, TASK_FLAGS, toggle, value } from './command.ts';

/** These commands are seldom the hot path, so each loads its code when it runs. */
const lazily =
  (name: keyof typeof import('./tool-runs.ts')): CliCommand['run'] =>
  async (args, signal) =>
    (await import('./tool-runs.ts'))[name](args, signal);

export const TOOL_COMMANDS: CliCommand[] = [
  {
    usage: 'show <task>',
    describe: 'The current plan, its state, and what changed',
    positionals: TASK,
    flags: { diff: toggle('Print the whole diff of a rehearsed plan, or of saved work'), ...TASK_FLAGS },
    examples: [['runner show task.yaml', 'Read the plan before you approve it']],
    run: lazily('show'),
  },
  {
    usage: 'explain [task]',
    describe: 'What the gate would decide about a command; runs nothing',
    positionals: { task: 'A task whose policy to use' },
    flags: {
      mode: value('The mode to decide in', { choices: ['plan', 'act'], default: 'plan' }),
      batch: value('A JSON Lines file with a "command" on each line, or - for stdin'),
      'plan-file': value('A plan that answers each "ask"'),
      ...POLICY_FLAGS,
      ...JSON_FLAG,
    },
    examples: [
      ['runner explain -- "find . -delete"', 'Would plan mode run it?'],
      ['runner explain --mode act --policy strict -- git push', 'Would act, under the strict policy?'],
    ],
    run: lazily('explain'),
  },
  {
    usage: 'audit <action> <files..>',
    describe: 'Print (show) or check (verify) audit trails',
    positionals: { action: 'show or verify', files: 'An audit.jsonl, or several of one change' },
    flags: {
      digest: value("For verify: the result's audit_digest"),
      format: value('For show', { choices: ['text', 'markdown'] }),
      ...JSON_FLAG,
    },
    examples: [
      ['runner audit verify .runner/task/audit.jsonl --digest DIGEST', 'Prove that nothing was changed or cut'],
      ['runner audit verify artifacts/*/audit.jsonl', 'Prove that the stages of a change form one history'],
    ],
    run: lazily('audit'),
  },
  {
    usage: 'check <task>',
    describe: 'Preflight: task, policy, key, sandbox, MCP servers, token',
    positionals: TASK,
    flags: { run: toggle('Also run setup and the checks, on a throw-away tree'), ...TASK_FLAGS },
    examples: [
      ['runner check task.yaml', 'Find what would stop a run; calls no model'],
      ['runner check task.yaml --run', 'See whether the project installs and tests in the sandbox'],
    ],
    run: lazily('check'),
  },
  {
    usage: 'init',
    describe: 'Write a task, a policy and a workflow for this repository',
    positionals: {},
    flags: {
      model: TASK_FLAGS.model,
      forge: value('Where its CI runs [default: where origin is]', { choices: ['github', 'gitlab', 'gitea'] }),
      from: value('The repository that CI gets the runner from, as OWNER/NAME@REF [default: where it came from]'),
      workspace: POLICY_FLAGS.workspace,
      ...JSON_FLAG,
    },
    examples: [['runner init --model openai/gpt-6-sol', 'Start with that model; overwrites nothing']],
    run: lazily('init'),
  },
  {
    usage: 'report <dirs..>',
    describe: 'Merge the results of many run folders into one table',
    positionals: { dirs: 'Run folders, or folders that hold them' },
    flags: { format: value('How to print it', { choices: ['text', 'markdown', 'json'] }), ...JSON_FLAG },
    examples: [['runner report artifacts/ --format markdown', 'One row for each run']],
    run: lazily('report'),
  },
  {
    usage: 'queue <repos..>',
    describe: 'List what awaits a person across repositories, and approve it',
    positionals: { repos: 'Repositories such as acme/api, or organisations' },
    flags: {
      format: value('How to print the list', { choices: ['text', 'markdown', 'json'] }),
      approve: value("A group's id from the list, or a plan's: approve it by comment, as yourself", { array: true }),
      only: value('Approve only in this repository', { array: true }),
      except: value('Do not approve in this repository', { array: true }),
      note: value('A note to add to each approval'),
      ...JSON_FLAG,
    },
    examples: [
      ['runner queue acme', 'Every waiting plan of the organisation, grouped by its change'],
      ['runner queue acme --approve ID --except acme/billing', 'Approve a group but for one repository'],
    ],
    run: lazily('queue'),
  },
  {
    usage: 'mcp [task]',
    describe: 'Serve the tools, behind the gate, to an MCP client on stdio',
    positionals: { task: 'A task whose approved plan to serve' },
    flags: TASK_FLAGS,
    examples: [['runner mcp', 'Read-only tools for this repository']],
    run: lazily('mcp'),
  },
];
