import fs from 'node:fs';
import { getInput, getMultilineInput } from '@actions/core';
import { type FlowOptions, MODES } from '../comment-flow/options.ts';
import { invalid, messageOf, StageError } from '../core/result.ts';
import { platformOf } from '../forge/open.ts';
import type { ForgeEvent } from '../forge/platform.ts';

function reject(summary: string): never {
  throw new StageError(invalid(summary));
}

const optional = (name: string): string | undefined => getInput(name) || undefined;

function choice<T extends string>(name: string, [usual, ...others]: readonly [T, ...T[]]): T {
  const value = getInput(name).toLowerCase() || usual;
  const known = [usual, ...others];
  return (
    known.find((one) => one === value) ?? reject(`The input \`${name}\` is "${value}". Use one of ${known.join(', ')}.`)
  );
}

export function flag(name: string, usual = false): boolean {
  const value = getInput(name).toLowerCase() || `${usual}`;
  return value === 'true' || (value !== 'false' && reject(`The input \`${name}\` is "${value}". Write true or false.`));
}

/** Lines of KEY=VALUE, or a JSON object, which is the safe way to pass text that has line breaks in it. */
function taskInputs(text: string): Record<string, string> {
  const wrong = (what: string): never =>
    reject(`The input \`inputs\` cannot be read: ${what}. Write one KEY=VALUE on each line, or a JSON object.`);
  if (!text.startsWith('{')) {
    const lines = text.split('\n').filter((line) => line.trim() !== '');
    return Object.fromEntries(lines.map((line) => /^([^=]+?)\s*=\s*(.*)$/s.exec(line.trim())?.slice(1) ?? wrong(line)));
  }
  try {
    const entries = Object.entries(JSON.parse(text));
    return Object.fromEntries(
      entries.map(([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value)]),
    );
  } catch (error) {
    return wrong(messageOf(error));
  }
}

function eventOf({ GITHUB_EVENT_NAME: name = '', GITHUB_EVENT_PATH: file }: NodeJS.ProcessEnv): ForgeEvent {
  return { name, payload: file ? JSON.parse(fs.readFileSync(file, 'utf8')) : {} };
}

export function readInputs(): FlowOptions {
  const env = { ...process.env, GITHUB_REPOSITORY: optional('repository') ?? process.env.GITHUB_REPOSITORY };
  return {
    task: optional('task') ?? reject('The input `task` is missing. Set it to the path of a task file.'),
    mode: choice('mode', MODES),
    policy: getMultilineInput('policy'),
    model: optional('model'),
    inputs: taskInputs(getInput('inputs')),
    approvalFile: optional('approval-file'),
    approvedPlan: optional('approved-plan'),
    succeedsOnPause: choice('on-pause', ['fail', 'succeed']) === 'succeed',
    readOnly: flag('read-only'),
    workspace: optional('workspace'),
    dir: optional('dir'),
    event: eventOf(env),
    cwd: process.env.GITHUB_WORKSPACE ?? process.cwd(),
    env,
    platform: platformOf(env),
  };
}
