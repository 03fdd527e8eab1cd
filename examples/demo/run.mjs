// Plans, approves and acts on a scratch copy of ./project. Flags go to the runner: npm run demo -- --model NAME
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const cli = path.resolve(import.meta.dirname, '../../dist/cli.cjs');
const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'gated-runner-demo-'));
const identity = ['-c', 'user.name=Demo', '-c', 'user.email=demo@example.com', '-c', 'commit.gpgsign=false'];
const git = (...args) => execFileSync('git', [...identity, '--no-pager', ...args], { cwd, stdio: 'inherit' });

function runner(title, expected, ...args) {
  console.log(`\n━━ ${title}\n$ runner ${args.join(' ')}`);
  const { status } = spawnSync(process.execPath, [cli, ...args, ...process.argv.slice(2)], { cwd, stdio: 'inherit' });
  if (status === expected) return;
  console.error(`\nThe runner exited ${status}, and the demo expected ${expected}. The copy is in ${cwd}`);
  process.exit(1);
}

fs.cpSync(path.join(import.meta.dirname, 'project'), cwd, { recursive: true });
git('init', '-q', '-b', 'main');
git('add', '.');
git('commit', '-q', '--no-verify', '-m', 'A project with a failing test');

runner('1. The model explores, read-only, and writes a plan', 0, '--plan', 'task.yaml');
const { id } = JSON.parse(fs.readFileSync(path.join(cwd, '.runner/fix-tests/plan.json'), 'utf8'));
runner('2. Without an approval, act refuses (exit 3)', 3, '--act', 'task.yaml');
runner('3. You approve exactly that plan', 0, 'approve', 'task.yaml', id);
runner('4. Act is held to the plan, and the runner runs the checks', 0, '--act', 'task.yaml');

console.log('\n━━ The change');
git('diff');
console.log(`\nThe plan, patch, report and audit trail are in ${path.join(cwd, '.runner/fix-tests')}`);
