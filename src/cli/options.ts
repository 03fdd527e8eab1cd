import fs from 'node:fs';
import { invalid, StageError } from '../core/result.ts';
import { progressLog } from '../report/log.ts';
import type { StageOptions } from '../runtime/options.ts';
import type { Args } from './command.ts';

function inputsOf(pairs: string[] = []): Record<string, string> {
  const entries = pairs.map((pair) => {
    const at = pair.indexOf('=');
    if (at < 1) throw new StageError(invalid(`--input takes KEY=VALUE, and "${pair}" is not of that form.`));
    return [pair.slice(0, at), pair.slice(at + 1)];
  });
  return Object.fromEntries(entries);
}

/** Where stdout and stderr are redirected to, since `runner act task.yaml > log` writes in the workspace. */
function redirections(): string[] {
  const links = [1, 2].filter((fd) => fs.fstatSync(fd).isFile()).map((fd) => `/proc/self/fd/${fd}`);
  return links.filter((link) => fs.existsSync(link)).map((link) => fs.readlinkSync(link));
}

export function optionsOf(args: Args, signal: AbortSignal): StageOptions {
  const { task, policy, model, request, yes, workspace, dir, planFile, approvalFile, store, outputs } = args;
  return {
    ...{ task, policy, model, request, yes, workspace, dir, planFile, approvalFile, store },
    inputs: inputsOf(args.input),
    ownFiles: [...redirections(), ...(outputs ? [outputs] : [])],
    cwd: process.cwd(),
    env: process.env,
    signal,
    onEvent: progressLog(process.env, (line) => process.stderr.write(`${line}\n`)),
  };
}
