// Prints the tables in docs/performance.md. Usage: npm run bench [-- RUNS]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { gatewayDelay } from './gateway.mjs';
import { act, CLI, folder, median, repository, timeOf, times } from './stage.mjs';
import { forkCost, waitingTick } from './trees.mjs';
import { changes } from './waits.mjs';

const RUNS = Number(process.argv[2] ?? 9);

const row = (name, ...cells) => console.log(`| ${name} | ${cells.join(' | ')} |`);
const ms = (value) => `${value.toFixed(value < 20 ? 1 : 0)} ms`;
const mib = (value) => `${value.toFixed(0)} MiB`;
const echoes = (count) => times(count, (n) => ['shell_exec', { command: `echo ${n}` }]);

const timed = (file, args, cwd) => median(times(RUNS, () => timeOf(file, args, cwd)));

/** Runs the act without and with the sandbox, in turns, and gives a way to print a row of medians. */
async function compare(root, calls, runs = RUNS, cold = false) {
  const results = [[], []];
  for (let run = 0; run < runs; run++) {
    for (const sandbox of [false, true]) results[Number(sandbox)].push(await act(root, calls, { sandbox, cold }));
  }
  return (name, show, pick) => row(name, ...results.map((some) => show(median(some.map(pick)))));
}

console.log(
  `Node ${process.version}, ${os.availableParallelism()} cores (${os.cpus()[0].model}), medians of ${RUNS}\n`,
);
const FULL = { setup: ['true'], verify: ['true'], publish: 'pull_request' };
const sizes = [await changes(100, RUNS, FULL), await changes(10_000, 3, FULL)];
const wait = (name, part) => row(name, ...sizes.map((runs) => ms(median(runs.map((run) => run[part])))));
row('wait', '100 files', '10,000 files (of 3)');
row('---', '---', '---');
wait('Set-up: from the start to the first model request', 'setup');
wait('Checks: from the submitted diff to the plan', 'checks');
wait('From the approval to the pull request', 'publish');

console.log();
row('measure', 'no sandbox', 'sandbox');
row('---', '---', '---');

const small = repository(20);
const cold = await compare(small, [], RUNS, true);
cold('Process start to the first model request, on the first run of an installation', ms, ({ first }) => first);
const shell = await compare(small, echoes(20));
shell('The same on later runs', ms, ({ first }) => first);
shell(
  'Size of that request',
  (bytes) => `${(bytes / 1000).toFixed(1)} KB`,
  ({ bytes }) => bytes,
);
shell('A shell call', ms, ({ gaps }) => median(gaps));
shell('Peak memory, 20 shell calls', mib, ({ memory }) => memory);
const long = await compare(small, echoes(500), 1);
long('Peak memory, 500 shell calls (one run)', mib, ({ memory }) => memory);
const flood = await compare(
  small,
  [['shell_exec', { command: 'yes 0123456789012345678901234567890123456789 | head -c 200000000' }]],
  3,
);
flood('Peak memory while a command prints 200 MB (of 3)', mib, ({ memory }) => memory);

const large = repository(100_000);
const [idleSmall, idleLarge] = [await compare(small, [], 3), await compare(large, [], 3)];
idleSmall('A whole act with no calls, 20 files (of 3)', ms, ({ total }) => total);
idleLarge('The same on 100,000 files', ms, ({ total }) => total);
const busyLarge = await compare(large, echoes(20), 3);
busyLarge('The first shell call on 100,000 files', ms, ({ gaps }) => gaps[0]);
busyLarge('A later one', ms, ({ gaps }) => median(gaps));

const fleet = folder();
const { dir } = await act(small, echoes(20));
for (let n = 0; n < 1000; n++) {
  for (const name of ['result.json', 'audit.jsonl']) fs.cpSync(`${dir}/${name}`, `${fleet}/${n}/${name}`);
}
const batch = path.join(folder(), 'commands.jsonl');
const SHAPES = [
  'git log --oneline -N | head',
  'grep -rn "x N" src | sort | uniq -c',
  "sed -n '1,Np' src/0/1.txt",
  'npm test -- N 2>&1 | tail -40',
];
fs.writeFileSync(
  batch,
  times(10_000, (n) => JSON.stringify({ command: SHAPES[n % 4].replace('N', n + 1) })).join('\n'),
);
const dist = path.dirname(CLI);
const size = fs
  .readdirSync(dist, { recursive: true })
  .reduce((sum, name) => sum + fs.statSync(path.join(dist, name)).size, 0);

console.log();
row('measure', 'result');
row('---', '---');
row('`node -e 0`, for scale', ms(timed(process.execPath, ['-e', '0'])));
row('`git status` on 100,000 files, for scale', ms(timed('git', ['status', '--porcelain'], large)));
row(
  '`runner explain --batch` on 10,000 commands',
  ms(timed(process.execPath, [CLI, 'explain', '--batch', batch], small)),
);
row('`runner report` on 1,000 run folders of 20 calls each', ms(timed(process.execPath, [CLI, 'report', fleet])));
row('An act that applies a rehearsed diff, 20 files', ms(median((await changes(20, RUNS)).map((run) => run.act))));
const { added, copy } = forkCost(30_000, RUNS);
row('What 30,000 ignored files add to a fork', ms(added));
row('`cp -a` of those files, for scale', ms(copy));
for (const files of [1000, 10_000]) {
  row(`A \`runner run\` that only waits, ${files.toLocaleString('en')} files`, ms(waitingTick(files, RUNS)));
}
row("What the gateway adds to an outside agent's request of 100 KB", ms(median(await gatewayDelay(small))));
row('Size of `dist/`', `${(size / 2 ** 20).toFixed(1)} MiB`);

console.log();
await import('./growth.mjs');
