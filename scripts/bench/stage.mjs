// Times one act of the built command against a model on loopback that answers at once.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';

export const CLI = path.resolve(process.env.RUNNER_DIST ?? path.join(import.meta.dirname, '../../dist'), 'cli.cjs');

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'gated-runner-bench-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

export const folder = () => fs.mkdtempSync(path.join(scratch, 'x-'));

export const env = { PATH: process.env.PATH, HOME: folder() };

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** How long a program takes, in milliseconds. It must succeed. */
export function timeOf(file, args, cwd) {
  const start = performance.now();
  execFileSync(file, args, { cwd, env, stdio: 'ignore' });
  return performance.now() - start;
}

export function repository(files) {
  const root = folder();
  for (let n = 0; n < files; n++) {
    fs.mkdirSync(path.join(root, `src/${Math.floor(n / 100)}`), { recursive: true });
    fs.writeFileSync(path.join(root, `src/${Math.floor(n / 100)}/${n}.txt`), `file ${n}\n`);
  }
  const commit = 'git -c user.name=Bench -c user.email=bench@example.com -c gc.auto=0 commit -qm Start';
  execFileSync('sh', ['-c', `git init -q && git add . && ${commit} && sleep 1 && git status`], { cwd: root, env });
  return root;
}

/** A turn that ends the stage, with its work saved. */
export const OUTAGE = [];

export async function startModel(turns) {
  const log = [];
  const server = http.createServer({ noDelay: true }, async (request, response) => {
    const at = performance.now();
    const bytes = Buffer.byteLength(await text(request));
    if (turns[log.length] === OUTAGE) {
      log.push({ at });
      return response.writeHead(401).end();
    }
    const [name, input] = turns[log.length];
    const call = { index: 0, id: `call_${log.length}`, function: { name, arguments: JSON.stringify(input) } };
    const chunk = { choices: [{ index: 0, delta: { tool_calls: [call] }, finish_reason: 'tool_calls' }] };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
    log.push({ at, bytes, answered: performance.now() });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { log, url: `http://127.0.0.1:${server.address().port}/v1` };
}

/** The most memory that the process has held so far, in MiB. Linux only. */
function peakOf(pid) {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  } catch {
    return 0;
  }
}

/** Plans and approves a task. `turns` are the model's next calls, as `[tool, input]`. `measure` times a stage. */
export async function approved(cwd, turns, { sandbox = false, plan = {} } = {}) {
  const draft = { summary: 'Measure', findings: '', steps: ['Measure'], paths: ['src/0/*'], ...plan };
  const { log, url } = await startModel([['submit_plan', draft], ...turns]);
  const home = folder();
  const model = `model:\n  provider: openai-compatible\n  name: instant\n  base_url: ${url}\n  context_window: 100000000`;
  fs.writeFileSync(
    `${home}/task.yaml`,
    `prompt: Measure.\npolicy: policy.yaml\nlimits: { iterations: 2000, tokens: 1000000000 }\n${model}\n`,
  );
  fs.writeFileSync(`${home}/policy.yaml`, `sandbox: ${sandbox ? 'required' : 'off'}\n`);
  const args = (command, ...more) => [CLI, command, `${home}/task.yaml`, ...more, '--dir', `${home}/run`, '--json'];
  const run = (...words) => promisify(execFile)(process.execPath, args(...words), { cwd, env });
  await run('approve', JSON.parse((await run('plan')).stdout).plan_id);

  async function measure(command, code = 0) {
    const start = performance.now();
    const child = spawn(process.execPath, args(command), { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
    let memory = 0;
    const sampler = setInterval(() => {
      memory = Math.max(memory, peakOf(child.pid));
    }, 20);
    const [output] = await Promise.all([text(child.stdout), once(child, 'exit')]);
    const total = performance.now() - start;
    clearInterval(sampler);
    if (child.exitCode !== code || JSON.parse(output).denied.length > 0) {
      throw new Error(`\`${command}\` did not go as planned: ${output}`);
    }
    return { start, memory, total };
  }
  return { measure, log, dir: `${home}/run` };
}

export const FINISH = ['finish', { summary: 'Done' }];

/** Times one act that makes these calls. */
export async function act(cwd, calls, { cold = false, code, ...options } = {}) {
  const { measure, log, dir } = await approved(cwd, [...calls, FINISH], options);
  if (cold) fs.rmSync(path.join(CLI, '../../.cache'), { recursive: true, force: true });
  const { start, memory, total } = await measure('act', code);
  const [, first, ...rest] = log;
  const gaps = rest.map((entry, index) => entry.at - log[index + 1].answered);
  return { first: first.at - start, bytes: first.bytes, gaps, memory, total, dir };
}
