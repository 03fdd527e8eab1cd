// What a person waits for in a rehearsed change, less the model and the task's own commands.
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { promisify } from 'node:util';
import { CLI, env, folder, repository, startModel } from './stage.mjs';

const TURNS = [
  ['write_file', { path: 'src/new.txt', content: 'new\n' }],
  ['write_file', { path: 'test/new.test.sh', content: 'test -f src/new.txt\n' }],
  ['submit_plan', { summary: 'Measure', findings: '' }],
];

/** Has no pull request, and opens any that it is asked for. */
async function startForge() {
  const server = http.createServer((request, response) => {
    const side = { ref: 'runner/task', sha: '', repo: { full_name: 'acme/shop' } };
    const pull = { number: 1, html_url: 'https://example.com/pull/1', state: 'open', head: side, base: side };
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify(request.method === 'GET' ? [] : pull));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return { GITHUB_API_URL: url, GITHUB_REPOSITORY: 'acme/shop', GITHUB_TOKEN: 'made-up-token' };
}

/** Plans, approves, acts and publishes once, on a clone of `origin`. Gives each part's time. */
async function oneChange(origin, keys) {
  const [remote, cwd, home] = [folder(), folder(), folder()];
  const clones = 'git clone -q --bare "$0" "$1" && git clone -q "$1" "$2" && sleep 1 && git -C "$2" status';
  execFileSync('sh', ['-c', clones, origin, remote, cwd], { env });
  const { log, url } = await startModel(TURNS);
  const model = { provider: 'openai-compatible', name: 'instant', base_url: url };
  const task = { prompt: 'Measure.', model, policy: 'policy.json', rehearse: true, ...keys };
  fs.writeFileSync(`${home}/task.json`, JSON.stringify(task));
  fs.writeFileSync(`${home}/policy.json`, JSON.stringify({ sandbox: 'required' }));
  const options = { cwd, env: { ...env, ...(await startForge()) } };

  async function stage(command, ...more) {
    const args = [CLI, command, `${home}/task.json`, ...more, '--dir', `${home}/run`, '--json'];
    const start = performance.now();
    const { stdout } = await promisify(execFile)(process.execPath, args, options);
    return { ...JSON.parse(stdout), start, end: performance.now() };
  }
  const plan = await stage('plan');
  await stage('approve', plan.plan_id);
  const act = await stage('act');
  const publish = keys.publish && (await stage('publish'));
  return {
    setup: log[0].at - plan.start,
    checks: plan.end - log.at(-1).answered,
    act: act.end - act.start,
    publish: publish && publish.end - act.start,
  };
}

/** The times of `runs` changes to a repository of that many files, with these keys in the task. */
export async function changes(files, runs, keys = {}) {
  const origin = repository(files);
  const all = [];
  for (let run = 0; run < runs; run++) all.push(await oneChange(origin, keys));
  return all;
}
