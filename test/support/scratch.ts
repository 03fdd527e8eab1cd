import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

/** Writes `{ 'a/b.txt': content }` under `root`. Objects are written as JSON, which is YAML too. */
export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(
      file,
      typeof content === 'string' || ArrayBuffer.isView(content) ? content : JSON.stringify(content),
    );
  }
}

/** A folder that is removed when the test ends. */
export function scratch(files = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gated-runner-test-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  writeFiles(root, files);
  return root;
}

/** Git's own template has a dozen sample hooks, which every repository would write and every fork copy. */
const TEMPLATE = path.join(import.meta.dirname, 'git-template');

const SETTINGS = [
  'user.name=Test',
  'user.email=test@example.com',
  'commit.gpgsign=false',
  'maintenance.auto=false',
  `init.templateDir=${TEMPLATE}`,
].flatMap((setting) => ['-c', setting]);

export const git = (cwd, ...args) =>
  execFileSync('git', [...SETTINGS, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();

/** Writes the files and commits everything. */
export function commit(root, files = {}, message = 'Change') {
  writeFiles(root, files);
  git(root, 'add', '-A');
  git(root, 'commit', '-q', '--allow-empty', '-m', message);
  return git(root, 'rev-parse', 'HEAD');
}

/** A scratch repository on `main` with one commit. */
export function repository(files = {}) {
  const root = scratch();
  git(root, 'init', '-q', '-b', 'main');
  commit(root, files, 'Start');
  return root;
}

/** Gives the repository a bare `origin`, and returns its path. */
export function addRemote(root) {
  const remote = scratch();
  git(remote, 'init', '-q', '--bare', '-b', 'main');
  git(root, 'remote', 'add', 'origin', `file://${remote}`);
  git(root, 'push', '-q', '-u', 'origin', 'main');
  return remote;
}

export function clone(remote, ...flags) {
  const root = scratch();
  git(root, 'clone', '-q', ...flags, `file://${remote}`, '.');
  return root;
}

export const read = (root, name) => fs.readFileSync(path.join(root, name), 'utf8');
