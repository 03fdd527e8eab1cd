// Cost at ten times the usual size, against its targets. It exits with 1 on a miss. Usage: node scripts/bench/growth.mjs
import { execFileSync } from 'node:child_process';
import { act, approved, env, FINISH, OUTAGE, repository } from './stage.mjs';

const shell = (command) => ['shell_exec', { command }];

function row(name, value, unit, target) {
  const show = (number) => `${number.toFixed(unit === '×' ? 2 : 0)}${unit}`;
  console.log(`| ${name} | ${show(value)} | ${show(target)}${value > target ? ', missed' : ''} |`);
  if (value > target) process.exitCode = 1;
}

async function memoryAt(calls) {
  const echoes = Array.from({ length: calls }, (_, n) => shell(`echo ${n}`));
  return (await act(repository(20), echoes)).memory;
}

async function megabytesFor(command, code) {
  const { memory } = await act(repository(20), [shell(command)], { plan: { commands: [command] }, code });
  return memory * 1.048576;
}

async function continueTime(reverted) {
  const root = repository(1000);
  const command = 'sed -i s/file/line/ src/*/*.txt';
  const plan = { commands: [command], paths: ['src/**'] };
  const { measure } = await approved(root, [shell(command), OUTAGE, FINISH], { plan });
  await measure('act', 1);
  for (const file of reverted) execFileSync('git', ['checkout', '-q', '--', file], { cwd: root, env });
  return (await measure('continue')).total;
}

console.log('| measure | result | target |\n| --- | ---: | ---: |');
row('Peak memory at 1,500 shell calls, against 150', (await memoryAt(1500)) / (await memoryAt(150)), '×', 1.3);
row('Peak memory for a 28 MB patch', await megabytesFor('seq -f %098g 280000 > src/0/data'), ' MB', 200);
const stray = 'head -c 100000000 /dev/urandom > src/0/stray';
row('Peak memory to refuse a stray 100 MB file', await megabytesFor(stray, 1), ' MB', 200);
const slowdown = (await continueTime(['src/5/500.txt'])) / (await continueTime([]));
row('`continue` on 1,000 changed files with one reverted, against none', slowdown, '×', 2);
