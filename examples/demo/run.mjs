// Plans, approves and acts on a scratch copy of ./project. Flags go to the runner: npm run demo -- --model NAME
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const cli = path.resolve(import.meta.dirname, '../../dist/cli.cjs');
const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'gated-runner-demo-'));
const identity = ['-c', 'user.name=Demo', '-c', 'user.email=demo@example.com', '-c', 'commit.gpgsign=false'];
const git = (...args) => execFileSync('git', [...identity, '--no-pager', ...args], { cwd, stdio: 'inherit' });

function runner(title, args, { expected = 0, env } = {}) {
  console.log(`\n━━ ${title}\n$ runner ${args.join(' ')}`);
  const all = [cli, ...args, ...process.argv.slice(2)];
  const { status } = spawnSync(process.execPath, all, { cwd, env, stdio: 'inherit' });
  if (status === expected) return;
  console.error(`\nThe runner exited ${status}, and the demo expected ${expected}. The copy is in ${cwd}`);
  process.exit(1);
}

fs.cpSync(path.join(import.meta.dirname, 'project'), cwd, { recursive: true });
git('init', '-q', '-b', 'main');
git('add', '.');
git('commit', '-q', '--no-verify', '-m', 'A project with a bug that its tests miss');

const folder = path.join(cwd, '.runner/fix-slug');
runner('1. The model works on a throw-away copy, and the runner checks its diff', ['--plan', 'task.yaml']);
const { id } = JSON.parse(fs.readFileSync(path.join(folder, 'plan.json'), 'utf8'));
runner('2. Without an approval, act refuses (exit 3)', ['--act', 'task.yaml'], { expected: 3 });
runner('3. You approve exactly that diff', ['approve', 'task.yaml', id]);
const withoutKeys = { PATH: process.env.PATH, HOME: process.env.HOME, TMPDIR: process.env.TMPDIR };
runner('4. Act checks the diff again and applies it, with no model and no key', ['--act', 'task.yaml'], {
  env: withoutKeys,
});

console.log('\n━━ What changed in the project');
git('diff', '--stat');
console.log(`\nThe plan, patch, report and audit trail are in ${folder}`);
