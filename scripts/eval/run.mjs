// Takes a model through plan, approve and act on a few small tasks, and judges the work by hidden checks.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { TASKS } from './tasks.mjs';

const USAGE = `Usage: npm run eval -- --model PROVIDER/NAME [options]
  --base-url URL  --api-key-env NAME  --effort LEVEL  --context-window TOKENS  --max-output-tokens TOKENS
  --task NAME      one of ${Object.keys(TASKS).join(', ')}; may be repeated (default: all)
  --iterations N   model requests for each stage (default: 15)
  --minutes N      for each stage (default: 10)
  --sandbox MODE   required (the default), auto or off: every plan is approved unread`;

const CLI = path.join(process.env.RUNNER_DIST ?? path.resolve(import.meta.dirname, '../../dist'), 'cli.cjs');

const text = { type: 'string' };
const { values: flags } = parseArgs({
  options: {
    model: text,
    'base-url': text,
    'api-key-env': text,
    effort: text,
    'context-window': text,
    'max-output-tokens': text,
    task: { ...text, multiple: true, default: Object.keys(TASKS) },
    iterations: { ...text, default: '15' },
    minutes: { ...text, default: '10' },
    sandbox: { ...text, default: 'required' },
    help: { type: 'boolean' },
  },
});
if (!flags.model?.includes('/') || !flags.task.every((name) => Object.hasOwn(TASKS, name))) {
  console.error(USAGE);
  process.exit(flags.help ? 0 : 2);
}

const number = (flag) => flags[flag] && Number(flags[flag]);
const [provider, ...rest] = flags.model.split('/');
const model = {
  provider,
  name: rest.join('/'),
  base_url: flags['base-url'],
  api_key_env: flags['api-key-env'],
  effort: flags.effort,
  context_window: number('context-window'),
  max_output_tokens: number('max-output-tokens'),
};

/** The task file lies beside the repository, where the model cannot change it. */
function prepare(folder, name) {
  const { prompt, verify, files } = TASKS[name];
  const cwd = path.join(folder, name);
  fs.mkdirSync(cwd);
  for (const [file, content] of Object.entries(files)) fs.writeFileSync(path.join(cwd, file), content);
  const identity = ['-c', 'user.name=Eval', '-c', 'user.email=eval@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of ['init -q', 'add -A', 'commit -qm Start']) {
    execFileSync('git', [...identity, ...args.split(' ')], { cwd });
  }
  const limits = { iterations: number('iterations'), minutes: number('minutes') };
  fs.writeFileSync(`${cwd}.json`, JSON.stringify({ prompt, verify, model, limits, policy: 'policy.json' }));
  return cwd;
}

function runner(cwd, stage, ...args) {
  const { stdout } = spawnSync(process.execPath, [CLI, stage, `${cwd}.json`, ...args, '--json'], {
    cwd,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const result = JSON.parse(stdout);
  if (result.status !== 'invalid' && result.reason !== 'sandbox') return result;
  console.error(result.summary);
  process.exit(2);
}

/** The check loads code that the model wrote, so it gets no environment and may read only the repository. */
function passes(cwd, check) {
  const confine = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission';
  const args = [confine, `--allow-fs-read=${cwd}`, '--input-type=module', '--eval', check];
  return spawnSync(process.execPath, args, { cwd, env: {}, timeout: 30_000 }).status === 0;
}

function evaluate(folder, name) {
  const cwd = prepare(folder, name);
  const stages = [runner(cwd, 'plan')];
  if (stages[0].status === 'planned') {
    runner(cwd, 'approve', stages[0].plan_id);
    stages.push(runner(cwd, 'act'));
  }
  const { stage, status, reason } = stages.at(-1);
  const total = (count) => stages.reduce((sum, result) => sum + count(result), 0);
  return {
    success: status === 'succeeded' && passes(cwd, TASKS[name].hidden),
    ended: `${stage}: ${status}${reason ? ` (${reason})` : ''}`,
    turns: total(({ usage }) => usage.requests),
    denials: total(({ denied }) => denied.length),
    'tokens in': total(({ usage }) => usage.input_tokens),
    'tokens out': total(({ usage }) => usage.output_tokens),
  };
}

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'runner-eval-')));
fs.writeFileSync(path.join(folder, 'policy.json'), JSON.stringify({ sandbox: flags.sandbox }));
const rows = Object.fromEntries(flags.task.map((name) => [name, evaluate(folder, name)]));
console.table(rows);
console.log(`The repositories, with their plans, transcripts and audit trails, are in ${folder}`);
process.exitCode = Object.values(rows).every(({ success }) => success) ? 0 : 1;
