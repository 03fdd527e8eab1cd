import yargs, { type Argv } from 'yargs';
import { invalid, Stop } from '../events/result.ts';
import type { Args, Command } from './command.ts';
import { print } from './output.ts';
import { STAGE_COMMANDS } from './stage-commands.ts';
import { TOOL_COMMANDS } from './tool-commands.ts';

const COMMANDS = [...STAGE_COMMANDS, ...TOOL_COMMANDS];

const nameOf = (command: Command): string => command.usage.replace(/ .*/, '');

/** `runner --plan TASK` is `runner plan TASK`, and likewise `--act`. */
function withCommandFirst(argv: string[]): string[] {
  if (COMMANDS.some((command) => nameOf(command) === argv[0])) return argv;
  const at = argv.findIndex((word) => /^--(plan|act)(=|$)/.test(word));
  const [, name, task] = /^--(\w+)(?:=(.*))?$/s.exec(argv[at] ?? '') ?? [];
  return name ? [name, ...argv.toSpliced(at, 1, ...(task ? [task] : []))] : argv;
}

function describe(parser: Argv, { positionals, flags, examples }: Command): Argv {
  for (const [name, describe] of Object.entries(positionals)) parser.positional(name, { type: 'string', describe });
  return parser.options(flags).example(examples);
}

function refuseRepeats({ flags }: Command, args: Record<string, unknown>): void {
  const repeated = Object.keys(flags).find((name) => !flags[name]?.array && Array.isArray(args[name]));
  if (repeated) throw new Stop(invalid(`--${repeated} was given more than once. Keep one.`));
}

/** The command that the words ask for. Undefined after `--help` or `--version`, which are printed here. */
export async function parse(words: string[]): Promise<{ command: Command; args: Args } | undefined> {
  const argv = withCommandFirst(words);
  const named = COMMANDS.find((command) => nameOf(command) === argv[0]);
  let parsed: { command: Command; args: Args } | undefined;
  const parser = yargs()
    .scriptName('runner')
    .detectLocale(false)
    .usage(
      'Lets a coding agent change a repository only as far as a person approved.\n\nUsage: runner <command> [options]',
    )
    .parserConfiguration({
      'greedy-arrays': false,
      'populate--': true,
      'parse-positional-numbers': false,
      'dot-notation': false,
    })
    .strict()
    .recommendCommands()
    .demandCommand(1, 'Name a command.')
    .version(RUNNER_VERSION)
    .alias('h', 'help')
    .wrap(Math.min(110, process.stdout.columns || 110))
    .fail((message, error) => {
      const help = named ? `runner ${nameOf(named)} --help` : 'runner --help';
      const usage = named ? `Usage: runner ${named.usage}. ` : '';
      throw error instanceof Stop ? error : new Stop(invalid(`${message ?? error.message}\n${usage}See \`${help}\`.`));
    });
  for (const command of named ? [named] : COMMANDS) {
    parser.command(
      command.usage,
      command.describe,
      (own) => describe(own, command),
      (args) => {
        refuseRepeats(command, args);
        parsed = { command, args: args as unknown as Args };
      },
    );
  }
  if (!named) {
    parser.example([
      ['runner init', 'Write a task, a policy and a workflow'],
      ['runner --plan task.yaml', 'Explore read-only and write a plan'],
      ['runner approve task.yaml ID', 'Approve exactly that plan'],
      ['runner --act task.yaml', 'Carry it out and run the checks'],
    ]);
  }
  await parser.parseAsync(argv, {}, (_error, _args, help) => (help ? print(help) : undefined));
  return parsed;
}

/** The package's version, filled in by the bundler. */
declare const RUNNER_VERSION: string;
