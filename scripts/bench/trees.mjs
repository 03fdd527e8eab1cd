// What the size of a checkout costs a fork, and a tick that has nothing to do.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { CLI, env, folder, median, repository, timeOf, times } from './stage.mjs';

/** A task whose model submits a plan at once. Gives the arguments that run a command on it. */
function taskWith(keys) {
  const home = folder();
  const input = { summary: 'Measure', findings: '', steps: ['Measure'], paths: ['src/0/*'] };
  const files = {
    'task.json': { prompt: 'Measure.', model: 'replay/turns.json', policy: 'policy.json', ...keys },
    'policy.json': { sandbox: 'required' },
    'turns.json': { plan: [{ calls: [{ tool: 'submit_plan', input }] }] },
  };
  for (const [name, value] of Object.entries(files)) fs.writeFileSync(`${home}/${name}`, JSON.stringify(value));
  return (command) => [CLI, command, `${home}/task.json`, '--dir', `${home}/run`, '--json'];
}

function addPackages(root, files) {
  fs.writeFileSync(`${root}/.git/info/exclude`, 'node_modules\n');
  for (let n = 0; n < files; n++) {
    const lib = `${root}/node_modules/package-${Math.floor(n / 30)}/lib`;
    fs.mkdirSync(lib, { recursive: true });
    fs.writeFileSync(`${lib}/${n}.js`, `export const value = ${n};\n`.repeat(100));
  }
}

/** Times a planning whose probe needs a fork, with and without the ignored files, and `cp -a` of them, in turns. */
export function forkCost(files, runs) {
  const [bare, full] = [repository(20), repository(20)];
  addPackages(full, files);
  const plan = (root) => timeOf(process.execPath, taskWith({ probes: ['true'] })('plan'), root);
  const rounds = times(runs, () => {
    const copies = folder();
    const round = { added: plan(full) - plan(bare), copy: timeOf('cp', ['-a', 'node_modules', copies], full) };
    fs.rmSync(copies, { recursive: true });
    return round;
  });
  return { added: median(rounds.map(({ added }) => added)), copy: median(rounds.map(({ copy }) => copy)) };
}

/** Times `runner run` for a task that publishes, while its plan awaits approval. */
export function waitingTick(files, runs) {
  const [cwd, remote] = [repository(files), folder()];
  execFileSync('sh', ['-c', 'git clone -q --bare . "$0" && git remote add origin "$0"', remote], { cwd, env });
  const args = taskWith({ publish: 'push' })('run');
  function tick(expected) {
    const start = performance.now();
    const { stdout } = spawnSync(process.execPath, args, { cwd, env, encoding: 'utf8' });
    if (JSON.parse(stdout).status !== expected) throw new Error(`The tick was not ${expected}: ${stdout}`);
    return performance.now() - start;
  }
  tick('planned');
  return median(times(runs, () => tick('waiting')));
}
