import yargs, { type Argv } from 'yargs';
import manifest from '../../package.json' with { type: 'json' };
import { nearest } from '../config/suggest.ts';
import { invalid, StageError } from '../core/result.ts';
import type { Args, CliCommand } from './command.ts';
import { COMMANDS } from './commands.ts';
import { print } from './output.ts';

const nameOf = (command: CliCommand): string => command.usage.replace(/ .*/, '');

const NAMES = COMMANDS.map(nameOf);

/** `runner --plan TASK` is `runner plan TASK`, and likewise `--act`. Flags may come before the command. */
function withCommandFirst(argv: string[]): string[] {
  if (argv[0] === 'help') return [...argv.slice(1), '--help'];
  if (!argv[0]?.startsWith('-')) return argv;
  // Any command may have dashes, if it comes first.
  const flag = NAMES.includes(argv[0].slice(2)) ? 0 : argv.findIndex((word) => /^--(plan|act)(=|$)/.test(word));
  const at = flag >= 0 ? flag : argv.findIndex((word) => NAMES.includes(word));
  const [, name, task] = /^(?:--)?(\w+)(?:=(.*))?$/s.exec(argv[at] ?? '') ?? [];
  return name ? [name, ...argv.toSpliced(at, 1, ...(task ? [task] : []))] : argv;
}

/** Not yargs' own table of examples, which wraps a command into pieces that cannot be pasted. */
const examplesOf = (examples: CliCommand['examples']): string =>
  ['Examples:', ...examples.map(([command, meaning]) => `  # ${meaning}\n  ${command}`)].join('\n');

function describe(parser: Argv, { positionals, flags, examples }: CliCommand): Argv {
  for (const [name, describe] of Object.entries(positionals)) parser.positional(name, { type: 'string', describe });
  return parser.options(flags).epilogue(examplesOf(examples));
}

function refuseRepeats({ flags }: CliCommand, args: Record<string, unknown>): void {
  const repeated = Object.keys(flags).find((name) => !flags[name]?.array && Array.isArray(args[name]));
  if (repeated) throw new StageError(invalid(`--${repeated} was given more than once. Keep one.`));
}

/** yargs' message, in a user's terms. */
function reworded(message: string, { flags }: CliCommand): string {
  const [, unknown] = /^Unknown arguments?: ([^,]*)/.exec(message) ?? [];
  if (unknown === undefined) return message.replace(/^Not enough non-option arguments.*/, 'An argument is missing.');
  const near = nearest(unknown, Object.keys(flags));
  return `Unknown argument: ${unknown}.${near ? ` Did you mean --${near}?` : ''}`;
}

function parserFor(name: string, command?: CliCommand): Argv {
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
      if (error instanceof StageError) throw error;
      const cause = message ?? error.message;
      const lines = command ? [reworded(cause, command), `For example: ${command.examples[0]?.[0]}`] : [cause];
      throw new StageError(invalid([...lines, `See \`${name} --help\`.`].join('\n')));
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
    .epilogue(
      examplesOf([
        ['runner init', 'Write a task, a policy and a workflow'],
        ['runner --plan task.yaml', 'Write a plan, and leave the workspace as it is'],
        ['runner approve task.yaml ID', 'Approve exactly that plan'],
        ['runner --act task.yaml', 'Carry it out and run the checks'],
      ]),
    );
  for (const { usage, describe } of COMMANDS) parser.command(usage, describe);
  return parser;
}

/** The command that the words ask for, if they ask for more than help. */
export async function parse(words: string[]): Promise<{ command: CliCommand; args: Args } | undefined> {
  const [name, ...rest] = withCommandFirst(words);
  const command = COMMANDS.find((one) => nameOf(one) === name);
  if (name && /\.(ya?ml|json|toml)$/i.test(name)) {
    // npm takes the flag in `npx --no runner --plan TASK` for one of its own.
    throw new StageError(
      invalid(`Name a command, as in \`runner plan ${name}\`. After \`npx --no\`, write plan and act without dashes.`),
    );
  }
  if (!command) {
    if (await argsFrom(overview(), words))
      throw new StageError(invalid('Name the command first. See `runner --help`.'));
    return undefined;
  }
  // As the default command, because for any other yargs lays out the help text on every run.
  const parser = parserFor(`runner ${name}`, command).command(
    command.usage.replace(/^\w+/, () => '$0'),
    command.describe,
    (own) => describe(own, command),
  );
  const args = await argsFrom(parser, rest);
  if (args) refuseRepeats(command, args);
  return args && { command, args: args as unknown as Args };
}
