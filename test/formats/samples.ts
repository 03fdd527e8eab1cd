/* v1/ holds what the first release stored, and rehearsal/ the second, each written by its own build. Never regenerate them. */
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { preload } from '../support/cli.ts';
import { commit, git, repository, scratch } from '../support/scratch.ts';

export const V1 = path.join(import.meta.dirname, 'v1');
export const REHEARSAL = path.join(import.meta.dirname, 'rehearsal');

/** A repository with the files of those folders of v1/. */
export function project(...folders) {
  const root = repository({ '.gitignore': '.runner\n' });
  for (const folder of folders) fs.cpSync(path.join(V1, folder), root, { recursive: true });
  commit(root);
  return root;
}

/** A bare repository with the branches and state refs of a sample's `git fast-export`. */
export function remoteOf(sample, release = V1) {
  const remote = scratch();
  git(remote, 'init', '-q', '--bare', '-b', 'main');
  const input = fs.readFileSync(path.join(release, sample, 'remote.export'));
  execFileSync('git', ['fast-import', '--quiet'], { cwd: remote, input });
  return remote;
}

const MADE = { [V1]: '2026-12-25T17:49:00Z', [REHEARSAL]: '2026-12-29T05:22:00Z' };

/** Sets a program's clock to ten minutes after a release's samples were made, so that no plan has expired. */
export const soonAfter = (release) =>
  preload(`
    const { now } = Date;
    const ahead = now() - Date.parse('${MADE[release]}') - 600_000;
    Date.now = () => now() - ahead;
  `);
