import { spawnSync } from 'node:child_process';

/** Skips the test when a program is missing, except under `.ci/run`, which installs them all. */
export function need(context, ...programs) {
  const missing = programs.filter((name) => spawnSync('bash', ['-c', 'command -v "$0"', name]).status !== 0);
  if (missing.length === 0) return;
  if (process.env.RUNNER_TEST_STRICT) throw new Error(`not installed: ${missing.join(', ')}`);
  context.skip(`not installed: ${missing.join(', ')}`);
}
