import * as z from 'zod';
import {
  AGENT_NAMES,
  type ApprovalRules,
  CATEGORIES,
  type Rule,
  type Settings,
  type Standing,
} from '../gate/policy.ts';
import { dateTime } from './date.ts';
import {
  budget,
  choice,
  count,
  duration,
  flag,
  hosts,
  limits,
  list,
  once,
  seconds,
  text,
  texts,
  toolPattern,
} from './fields.ts';
import { hooks } from './hooks.ts';

export const BY_OPERATION: Settings['default_by_operation'] = { get: 'allow', set: 'ask' };

const verdict = once(() => choice(['allow', 'ask', 'deny']));

const rule = (): z.ZodType<Rule> =>
  z.strictObject({
    tool_id: toolPattern().default('*').describe('An fnmatch pattern, such as shell_exec or mcp__*.'),
    operation: text().toLowerCase().default('*').describe('get for a call that only reads, set for any other, or *.'),
    command: text().optional().describe('An fnmatch pattern for each parsed command, such as "npm publish*".'),
    decision: verdict(),
    reason: text().optional().describe('Shown to the model and in the audit trail.'),
    per_minute: count().optional().describe('The most calls that this rule admits in a minute.'),
  });

const rateLimit = (): z.ZodType<Settings['rate_limit']> =>
  z.strictObject({
    per_minute: count().describe('The most tool calls in any minute.'),
    cooldown: seconds().optional().describe('The pause once the limit is hit.'),
  });

const standing = (): z.ZodType<Standing> =>
  z.strictObject({
    name: text()
      .refine((name) => !/\p{Cc}/u.test(name), 'Expected one line of plain text.')
      .describe('Recorded in the audit trail as the approver.'),
    expires: dateTime().describe('When it ends. A date means the start of that day in UTC.'),
    task: text().default('*').describe("An fnmatch pattern for the task's name."),
    commands: texts().default([]).describe('The commands that a plan may list.'),
    paths: texts().default([]).describe('Globs of the files that a plan may write.'),
    hosts: hosts().default([]).describe('The hosts that a plan may reach.'),
    tools: texts().default([]).describe('The MCP tools that a plan may list.'),
    budget: budget().default({}).describe("Ceilings on the plan's budget."),
    diff_lines: count().optional().describe('The most lines that the patch may add and remove.'),
  });

const approvals = (): z.ZodType<ApprovalRules> =>
  z.strictObject({
    permission: choice(['read', 'triage', 'write', 'maintain', 'admin'])
      .default('write')
      .describe('The least permission on the repository that an approver needs.'),
    users: texts().default([]).describe('With users or teams set, an approver must also be in one of them.'),
    teams: list(z.string().regex(/^[^\s/]+\/[^\s/]+$/, 'Expected a team as org/slug.'))
      .default([])
      .describe('Teams as org/slug.'),
    count: count().default(1).describe('How many people must approve.'),
    self: flag().default(true).describe('Whether whoever asked for a plan may approve it.'),
    forks: flag().default(false).describe('Whether to work on pull requests from forks, and then only in a sandbox.'),
    short: flag()
      .optional()
      .describe('Whether /runner approve needs no id, or takes its first 8 digits. Every layer must allow it.'),
    expires: duration().prefault('7d').describe('How long a plan can be acted on, such as 12h or 7d.'),
    drift: choice(['relevant', 'none'])
      .default('relevant')
      .describe('relevant: the base may move unless files of the plan change. none: the commit must be the same.'),
    signers: text()
      .optional()
      .describe('An allowed-signers file, from the policy file. Approval files must then be signed.'),
    trust: list(choice(CATEGORIES))
      .default([...CATEGORIES])
      .describe('The categories that an approver may --trust.'),
    standing: list(z.lazy(standing)).default([]).describe('Envelopes: a plan wholly inside one needs no person.'),
  });

/** A policy file as it is written. */
export const policySchema = once(() =>
  z.strictObject({
    $schema: z.string().optional().describe('For editors. The runner ignores it.'),
    approval_mode: verdict().default('ask').describe('The answer to every ask. With ask, the approved plan answers.'),
    rules: list(z.lazy(rule)).default([]).describe('The first rule that matches a call decides.'),
    default_by_operation: z
      .strictObject({ get: verdict().optional(), set: verdict().optional() })
      .default(BY_OPERATION)
      .describe('Decides where no rule matches. An operation left out falls to default_decision, if that is set.'),
    default_decision: verdict().default('ask').describe('Decides where nothing else does.'),
    confirm: z
      .strictObject({
        bash: flag().default(true),
        write: flag().default(true),
        memory: flag().default(false),
        git: flag().default(true),
      })
      .prefault({})
      .describe('false: that category needs no entry in the plan.'),
    plan_mode: z
      .strictObject({
        shell_allowlist: texts()
          .optional()
          .describe('Replaces the built-in list of read-only commands. [] means no shell.'),
        operators: choice(['parse', 'reject'])
          .default('parse')
          .describe('reject refuses pipes, chains and substitutions.'),
        mcp: choice(['read_only', 'all']).default('read_only').describe('The MCP tools that plan mode may call.'),
        rehearse: flag()
          .optional()
          .describe('Whether a task may rehearse. True, unless this policy sets shell_allowlist or rejects operators.'),
      })
      .prefault({})
      .describe('What the model may do while it plans.'),
    paths: z
      .strictObject({
        allow: texts().default(['.']).describe('The folders that the agent may use.'),
        protected: texts().default(['.github/workflows/**']).describe('Globs of files that it may not write.'),
        secret: texts().default(['.env*']).describe('Globs of files that it may not read.'),
      })
      .prefault({})
      .describe('Paths from the workspace. A list replaces its default.'),
    command_blacklist: texts().default([]).describe('fnmatch patterns for parsed commands that never run.'),
    rate_limit: z.lazy(rateLimit).optional().describe('A sliding window over all tools. Off unless set.'),
    limits: z.lazy(limits).default({}).describe("Ceilings on the task's limits."),
    network: z
      .strictObject({
        allow: hosts().default(['*']).describe('The hosts that a plan may ask for and the web tools may read.'),
        private: hosts().default([]).describe('Hosts that may resolve to a private address.'),
      })
      .prefault({})
      .describe('What the agent may reach.'),
    sandbox: choice(['auto', 'required', 'off']).default('auto').describe('auto uses a sandbox where there is one.'),
    models: texts()
      .optional()
      .describe('fnmatch patterns over provider/name, such as anthropic/*. No other model may be used.'),
    agents: list(choice(AGENT_NAMES))
      .optional()
      .describe("The outside agents that a task may use. This policy's rules cannot judge their calls."),
    approvals: approvals().prefault({}).describe('Who may approve, and for how long an approval holds.'),
    hooks: hooks(),
  }),
);
