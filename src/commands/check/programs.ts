import path from 'node:path';
import { createDisk } from '../../os/disk.ts';
import { homeOf } from '../../os/env.ts';
import { runProcess } from '../../os/process.ts';
import type { RunContext } from '../../runtime/context.ts';
import { analyse } from '../../shell/analyse.ts';

/** Bash knows its builtins, and what is executable. */
const LOOK_UP = 'PATH=$1; shift; for name; do command -v -- "$name" > /dev/null || printf "%s\\0" "$name"; done';

/** The programs that the scripts run and that are not there, as bare names or absolute paths. It runs none of them. */
export async function missingPrograms(context: RunContext, scripts: string[], PATH = ''): Promise<string[]> {
  const { checkout, config, env } = context;
  const home = homeOf(env);
  const place = { cwd: checkout, home, folders: createDisk({ workspace: checkout, home, policy: config.policy }) };
  const names = scripts
    .flatMap((script) => analyse(script, place).parts)
    .flatMap(({ kind, words: [program], cwd }) => {
      if (kind !== 'command' || !program || program.unknown || cwd === undefined) return [];
      return program.text.includes('/') ? path.resolve(cwd, program.text) : program.text;
    });
  if (names.length === 0) return [];
  const args = ['--norc', '-c', LOOK_UP, 'bash', PATH, ...new Set(names)];
  const { stdout } = await runProcess('bash', args, { cwd: checkout, env: { PATH: env.PATH } });
  return stdout.split('\0').slice(0, -1);
}
