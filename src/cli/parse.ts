import yargs, { type Argv } from 'yargs';
import manifest from '../../package.json' with { type: 'json' };
import { invalid, Stop } from '../events/result.ts';
import type { Args, Command } from './command.ts';
import { print } from './output.ts';
import { STAGE_COMMANDS } from './stage-commands.ts';
import { TOOL_COMMANDS } from './tool-commands.ts';

const COMMANDS = [...STAGE_COMMANDS, ...TOOL_COMMANDS];

const nameOf = (command: Command): string => command.usage.replace(/ .*/, '');

const NAMES = COMMANDS.map(nameOf);

/** `runner --plan TASK` is `runner plan TASK`, and likewise `--act`. Flags may come before the command. */
function withCommandFirst(argv: string[]): string[] {
  if (!argv[0]?.startsWith('-')) return argv;
  const flag = argv.findIndex((word) => /^--(plan|act)(=|$)/.test(word));
  const at = flag >= 0 ? flag : argv.findIndex((word) => NAMES.includes(word));
  const [, name, task] = /^(?:--)?(\w+)(?:=(.*))?$/s.exec(argv[at] ?? '') ?? [];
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

function parserFor(name: string, usage = ''): Argv {
  return yargs()
    .scriptName(name)
    .detectLocale(false)
    .parserConfiguration({
      'greedy-arrays': false,
      'populate--': true,
      'parse-positional-numbers': false,
      'dot-notation': false,
    })
    .strict()
    .version(manifest.version)
    .alias('h', 'help')
    .wrap(Math.min(110, process.stdout.columns || 110))
    .fail((message, error) => {
      throw error instanceof Stop
        ? error
        : new Stop(invalid(`${message ?? error.message}\n${usage}See \`${name} --help\`.`));
    });
}

/** Undefined after `--help` or `--version`, which are printed here. */
async function argsFrom(parser: Argv, words: string[]): Promise<Record<string, unknown> | undefined> {
  let printed = '';
  const args = await parser.parseAsync(words, {}, (_error, _args, output) => {
    printed = output;
  });
  if (printed) print(printed);
  return printed ? undefined : args;
}

/** With no command, all that the words can do is ask for help or be wrong. */
function overview(): Argv {
  const parser = parserFor('runner')
    .usage(
      'Lets a coding agent change a repository only as far as a person approved.\n\nUsage: runner <command> [options]',
    )
    .recommendCommands()
    .demandCommand(1, 'Name a command.')
    .example([
      ['runner init', 'Write a task, a policy and a workflow'],
      ['runner --plan task.yaml', 'Explore read-only and write a plan'],
      ['runner approve task.yaml ID', 'Approve exactly that plan'],
      ['runner --act task.yaml', 'Carry it out and run the checks'],
    ]);
  for (const { usage, describe } of COMMANDS) parser.command(usage, describe);
  return parser;
}

/** The command that the words ask for, if they ask for more than help. */
export async function parse(words: string[]): Promise<{ command: Command; args: Args } | undefined> {
  const [name, ...rest] = withCommandFirst(words);
  const command = COMMANDS.find((one) => nameOf(one) === name);
  if (name && /\.(ya?ml|json|toml)$/i.test(name)) {
    // npm takes the flag in `npx --no runner --plan TASK` for one of its own.
    throw new Stop(
      invalid(`Name a command, as in \`runner plan ${name}\`. After \`npx --no\`, write plan and act without dashes.`),
    );
  }
  if (!command) {
    if (await argsFrom(overview(), words)) throw new Stop(invalid('Name the command first. See `runner --help`.'));
    return undefined;
  }
  // As the default command, because for any other yargs lays out the help text on every run.
  const parser = parserFor(`runner ${name}`, `Usage: runner ${command.usage}. `).command(
    command.usage.replace(/^\w+/, () => '$0'),
    command.describe,
    (own) => describe(own, command),
  );
  const args = await argsFrom(parser, rest);
  if (args) refuseRepeats(command, args);
  return args && { command, args: args as unknown as Args };
}
