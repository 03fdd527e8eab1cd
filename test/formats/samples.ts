/* v1/ holds what the first release stored, written by its own build. Never regenerate it. */
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { preload } from '../support/cli.ts';
import { commit, git, repository, scratch } from '../support/scratch.ts';

export const V1 = path.join(import.meta.dirname, 'v1');

/** A repository with the files of those folders of v1/. */
export function project(...folders) {
  const root = repository({ '.gitignore': '.runner\n' });
  for (const folder of folders) fs.cpSync(path.join(V1, folder), root, { recursive: true });
  commit(root);
  return root;
}

/** A bare repository with the branches and state refs of a sample's `git fast-export`. */
export function remoteOf(sample) {
  const remote = scratch();
  git(remote, 'init', '-q', '--bare', '-b', 'main');
  const input = fs.readFileSync(path.join(V1, sample, 'remote.export'));
  execFileSync('git', ['fast-import', '--quiet'], { cwd: remote, input });
  return remote;
}

/** Sets a program's clock to ten minutes after the samples were made, so that no plan has expired. */
export const SOON_AFTER = preload(`
  const { now } = Date;
  const ahead = now() - Date.parse('2026-12-25T17:49:00Z') - 600_000;
  Date.now = () => now() - ahead;
`);
