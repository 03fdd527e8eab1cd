import path from 'node:path';
import { clip } from '../../core/wording.ts';
import { GitFailure } from '../../git/client.ts';
import { notCommitted } from '../../git/committed.ts';
import { openGit, RUNNER_IDENTITY } from '../../git/git.ts';
import type { Env } from '../../os/env.ts';
import { inside, realPath } from '../../os/files.ts';
import { commandResult } from '../command-result.ts';
import { statOf } from '../files/access.ts';
import type { ToolContext, ToolResult, ToolSetup } from '../tool.ts';
import { gitEnvironment } from './environment.ts';
import { gitRecords } from './records.ts';

const TIMEOUT_MS = 120_000;
const MAX_OUTPUT_CHARS = 30_000;

/** Settings that may name a script in the workspace, and what stands in for each. Git LFS is a program on PATH. */
const DRIVERS: [RegExp, string][] = [
  [/^filter\.(?!lfs\.).+\.(clean|smudge|process)$/, ''],
  [/^diff\..+\.textconv$/, 'cat'],
  [
    /^(diff\.external|diff\..+\.command|merge\..+\.driver|trailer\..+\.(cmd|command)|interactive\.difffilter)$/,
    'false',
  ],
];

/** Git outside the sandbox, where it can write to `.git`. */
export interface Writer {
  remotes: string[];
  /** For the tools' own questions. Throws if git fails. */
  ask(args: string[]): Promise<string>;
  /** What git printed on stdout, whatever its exit code. */
  tell(args: string[], cwd?: string): Promise<string>;
  /** Whether the text holds a secret that `commit` does not. */
  leaks(text: string, commit?: string): Promise<boolean>;
  run(args: string[], input?: string): Promise<ToolResult>;
}

/** Reads git's settings afresh, since the workspace may have changed since the last call. */
export async function openWriter({ env, redactor }: ToolSetup, context: ToolContext): Promise<Writer> {
  const { workspace, signal, mode } = context;
  const gitWith = (variables: Env) => openGit(workspace, variables, { signal, timeoutMs: () => TIMEOUT_MS });
  let git = gitWith(gitEnvironment(env, workspace));
  const ask: Writer['ask'] = (args) => git.run(args);

  const gitDir = realPath(path.resolve(workspace, (await ask(['rev-parse', '--git-common-dir'])).trimEnd()));

  /** The settings of a repository and of those inside it, which git enters to see whether they have changed. */
  async function keysIn(root: string): Promise<string[]> {
    const fields = (await git.at(root).run(['config', '--list', '-z', '--name-only', '--show-origin'])).split('\0');
    for (const origin of new Set(fields.filter((field, at) => at % 2 === 0 && field.startsWith('file:')))) {
      const file = realPath(path.resolve(root, origin.slice('file:'.length)));
      if (inside(workspace, file) !== undefined && inside(gitDir, file) === undefined) {
        throw new Error(`Git takes settings from ${file}, which commands can write, so it will not be run to write.`);
      }
    }
    const keys = fields.filter((_, at) => at % 2 === 1);
    const entries = gitRecords(['-C', root, 'ls-files', '-z', '--stage'], ['\t', '\0'], workspace, { ...context, env });
    for await (const [entry = '', name = ''] of entries) {
      const nested = path.join(root, name);
      if (entry.startsWith('160000') && statOf(path.join(nested, '.git'))) keys.push(...(await keysIn(nested)));
    }
    return keys;
  }

  const keys = await keysIn(workspace);
  git = gitWith({ ...identityFor(keys), ...withSettings(gitEnvironment(env, workspace), overridesFor(keys)) });

  return {
    remotes: [...new Set(keys.flatMap((key) => key.match(/^remote\.(.+)\.url$/)?.[1] ?? []))],
    ask,
    leaks: async (text, commit = 'HEAD') => (await notCommitted(git, commit, redactor.secretsIn(text))).length > 0,
    async tell(args, cwd = workspace) {
      const chunks: Buffer[] = [];
      await git.at(cwd).try(args, { onOutput: (chunk, stream) => stream === 'stdout' && chunks.push(chunk) });
      return Buffer.concat(chunks).toString();
    },
    async run(args, input) {
      const chunks: Buffer[] = [];
      const remote = /^(fetch|pull|push)$/.test(args[0] ?? '');
      const exit_code = await git.run(args, { input, remote, onOutput: (chunk) => chunks.push(chunk) }).then(
        () => 0,
        (error) => (error instanceof GitFailure ? error.exitCode : Promise.reject(error)),
      );
      const output = clip(redactor.text(Buffer.concat(chunks).toString()), MAX_OUTPUT_CHARS);
      return commandResult({ exit_code, timed_out: false, output, refused_hosts: [] }, mode);
    },
  };
}

const identityFor = (keys: string[]): Env =>
  keys.includes('user.name') && keys.includes('user.email') ? {} : RUNNER_IDENTITY;

const overridesFor = (keys: string[]): [string, string][] =>
  keys.flatMap((key) =>
    DRIVERS.filter(([pattern]) => pattern.test(key)).map(([, value]): [string, string] => [key, value]),
  );

/** Through the environment, because `-c` cannot name a key that holds `=`. */
function withSettings(env: Env, settings: [string, string][]): Env {
  const first = Number(env.GIT_CONFIG_COUNT ?? 0);
  const added = settings.flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${first + at}`, key],
    [`GIT_CONFIG_VALUE_${first + at}`, value],
  ]);
  return { ...env, ...Object.fromEntries(added), GIT_CONFIG_COUNT: String(first + settings.length) };
}
