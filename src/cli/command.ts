import type { Options as Flag } from 'yargs';
import type { Category } from '../gate/policy.ts';

/** The flags and positional arguments of every command, as yargs gives them. */
export interface Args {
  task: string;
  id: string;
  question: string;
  files: string[];
  dirs: string[];
  repos: string[];
  approve?: string[];
  only?: string[];
  except?: string[];
  /** What follows `--`. */
  '--'?: (string | number)[];
  json: boolean;
  policy?: string[];
  input?: string[];
  trust?: Category[];
  model?: string;
  request?: string;
  workspace?: string;
  dir?: string;
  planFile?: string;
  approvalFile?: string;
  store?: 'folder' | 'git';
  outputs?: string;
  yes?: boolean;
  key?: string;
  note?: string;
  by?: string;
  feedback?: string;
  close?: boolean;
  diff?: boolean;
  run?: boolean;
  from?: string;
  mode: 'plan' | 'act';
  batch?: string;
  action: 'show' | 'verify';
  digest?: string;
  format?: 'text' | 'markdown' | 'json';
  thread?: string;
  forge?: 'github' | 'gitlab' | 'gitea';
}

export interface CliCommand {
  usage: string;
  describe: string;
  positionals: Record<string, string>;
  flags: Record<string, Flag>;
  examples: [command: string, meaning: string][];
  /** Gives the exit code. */
  run(args: Args, signal: AbortSignal): Promise<number>;
}

export const value = (describe: string, more?: Flag): Flag => ({
  type: 'string',
  requiresArg: true,
  describe,
  ...more,
});

export const toggle = (describe: string): Flag => ({ type: 'boolean', describe });

export const TASK = { task: 'The task file' };

export const JSON_FLAG = { json: toggle('Print the result as one JSON document') };

export const POLICY_FLAGS = {
  policy: value('Add a policy layer: a file, or default, read-only, strict or trusted', { array: true }),
  yes: toggle('Answer every "ask" with allow, in layers that do not set approval_mode'),
  workspace: value('The repository [default: the git root of this folder]'),
};

export const TASK_FLAGS = {
  ...POLICY_FLAGS,
  model: value("provider/name, in place of the task's model"),
  input: value("KEY=VALUE for one of the task's inputs", { array: true }),
  dir: value('The run folder [default: .runner/<task name>]'),
  'plan-file': value('Where the plan is written and read'),
  'approval-file': value('Where the approval is written and read'),
  store: value('Keep state in the run folder, or in a ref on the remote', { choices: ['folder', 'git'] }),
  ...JSON_FLAG,
};
