import { addRemote, clone, commit, git, repository } from './scratch.ts';

const LOCAL = ['-c', 'protocol.file.allow=always'];

/** A clone with the submodule `lib` checked out. `bump` moves that on a branch of the remote, and gives the commit. */
export function withSubmodule(files = {}) {
  const library = repository({ version: '1' });
  const origin = repository(files);
  git(origin, ...LOCAL, 'submodule', 'add', `file://${library}`, 'lib');
  commit(origin);
  const remote = addRemote(origin);
  const root = clone(remote);
  git(root, ...LOCAL, 'submodule', 'update', '--init');

  function bump(branch, more = {}) {
    commit(library, { version: '2' });
    git(`${origin}/lib`, 'pull', '-q');
    const made = commit(origin, more);
    git(origin, 'push', '-q', 'origin', `HEAD:${branch}`);
    return made;
  }
  return { root, remote, bump };
}
