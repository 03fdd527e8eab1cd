import { spawnSync } from 'node:child_process';
import { invalid, type Result, StageError } from '../core/result.ts';
import { CATEGORIES } from '../gate/policy.ts';
import type { StageOptions } from '../runtime/options.ts';
import * as stages from '../stages/api.ts';
import { type Args, type CliCommand, TASK, TASK_FLAGS, toggle, value } from './command.ts';
import { callOnThread, respond, THREAD } from './forge-commands.ts';
import { optionsOf } from './options.ts';
import { reportResult } from './result.ts';

interface StageCommand
  extends Pick<CliCommand, 'usage' | 'describe' | 'examples'>,
    Partial<Pick<CliCommand, 'flags' | 'positionals'>> {
  call(options: StageOptions, args: Args): Promise<Result>;
  /** The Action's mode that does the same on an issue or a pull request. */
  onThread?: 'auto' | 'plan' | 'act' | 'publish';
}

const stage = ({ call, flags, positionals, onThread, ...about }: StageCommand): CliCommand => ({
  ...about,
  positionals: { ...TASK, ...positionals },
  flags: {
    ...flags,
    ...TASK_FLAGS,
    ...(onThread && THREAD),
    outputs: value("Write the job's outputs to this file, as dotenv"),
  },
  async run(args, signal) {
    const options = optionsOf(args, signal);
    const result = args.thread === undefined ? call(options, args) : callOnThread(options, args.thread, onThread);
    return reportResult(await result, args);
  },
});

async function openEditor(file: string): Promise<void> {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const { status } = spawnSync('sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit' });
  if (status !== 0)
    throw new StageError(invalid(`The editor (${editor}) exited ${status}, so nothing was sealed. Check $EDITOR.`));
}

const REQUEST = { request: value("What you want, on top of the task's prompt") };
const ID = { id: "The plan's id, from plan.md" };
const BY = { by: value('Who decides [default: the CI user, or git user.email]') };

export const STAGE_COMMANDS: CliCommand[] = [
  stage({
    usage: 'plan <task>',
    describe: 'Write a plan, and leave the workspace as it is (also --plan)',
    flags: REQUEST,
    examples: [
      ['runner plan task.yaml', 'Write a plan'],
      ['runner plan task.yaml --request "Start with parse()"', 'Ask for more than the prompt does'],
    ],
    call: stages.plan,
    onThread: 'plan',
  }),
  stage({
    usage: 'approve <task> <id>',
    describe: 'Approve exactly that plan',
    positionals: ID,
    flags: {
      key: value('Sign with this SSH key'),
      trust: value('Also allow a whole category', { array: true, choices: CATEGORIES }),
      note: value('A note for the model'),
      ...BY,
    },
    examples: [['runner approve task.yaml ID --key ~/.ssh/id_ed25519', 'Approve with a signature']],
    call: (options, { id, key, trust, note, by }) => stages.approve({ ...options, id, key, trust, note, by }),
  }),
  stage({
    usage: 'reject <task> <id>',
    describe: 'Send a plan back, or answer its question',
    positionals: ID,
    flags: {
      feedback: value('What the next plan must take into account'),
      close: toggle('Ask for no revision'),
      ...BY,
    },
    examples: [['runner reject task.yaml ID --feedback "Leave the tests alone"', 'Ask for a revision']],
    call: (options, { id, feedback, close, by }) => stages.reject({ ...options, id, feedback, close, by }),
  }),
  stage({
    usage: 'edit <task>',
    describe: 'Seal your changes to a plan as a new revision',
    flags: { from: value('A file with the changed fields [default: the changed plan.json, else $EDITOR]') },
    examples: [['runner edit task.yaml --from narrower.yaml', 'Replace the fields that the file sets']],
    call: (options, { from }) =>
      stages.edit({ ...options, from, editor: process.stdout.isTTY && process.stdin.isTTY ? openEditor : undefined }),
  }),
  stage({
    usage: 'act <task>',
    describe: 'Carry out the approved plan and run the checks (also --act)',
    examples: [['runner act task.yaml --plan-file plan.json --approval-file ok.json', 'Act on a plan made elsewhere']],
    call: stages.act,
    onThread: 'act',
  }),
  stage({
    usage: 'publish <task>',
    describe: 'Commit the patch, and open or update a pull request',
    examples: [['GITHUB_TOKEN=… runner publish task.yaml', 'Publish what act made']],
    call: stages.publish,
    onThread: 'publish',
  }),
  stage({
    usage: 'run <task>',
    describe: 'Take whichever steps are due: the one line for cron',
    flags: REQUEST,
    examples: [['runner run task.yaml --store git', 'One tick, with state on the remote']],
    call: stages.run,
    onThread: 'auto',
  }),
  stage({
    usage: 'ask <task> <question>',
    describe: 'Answer a question read-only, and leave the plan alone',
    positionals: { question: 'What you want to know, in quotes' },
    examples: [['runner ask task.yaml "Where are retries configured?"', "Ask the task's model, under its policy"]],
    call: (options, { question }) => stages.ask({ ...options, question }),
  }),
  stage({
    usage: 'respond <task>',
    describe: "On GitLab, follow a webhook's /runner comment, or else all that no job has heard",
    examples: [['GITLAB_TOKEN=… runner respond task.yaml', 'The one line for a trigger and for a schedule']],
    call: respond,
  }),
  stage({
    usage: 'retry <task>',
    describe: 'Start a failed stage again from a clean slate',
    examples: [['runner retry task.yaml', "Drop the failed act's edits and act again"]],
    call: stages.retry,
  }),
  stage({
    usage: 'continue <task>',
    describe: 'Go on from where a stage stopped',
    examples: [['runner continue task.yaml', 'Keep the edits and finish the work']],
    call: stages.resume,
  }),
];
