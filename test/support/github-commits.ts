/* The fake GitHub's Git Database API, on its real repository. `hub.unsigned` and `hub.dropsFiles` make it misbehave. */
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';

const GIT = '/repos/{owner}/{repo}/git';
const IDENTITY = {
  ...{ GIT_AUTHOR_NAME: 'github-actions[bot]', GIT_AUTHOR_EMAIL: 'bot@example.com' },
  ...{ GIT_COMMITTER_NAME: 'GitHub', GIT_COMMITTER_EMAIL: 'noreply@github.com' },
};

export function commitRoutes(hub) {
  const env = { PATH: process.env.PATH, GIT_INDEX_FILE: `index-${randomUUID()}`, ...IDENTITY };
  const git = (args, input = '') => execFileSync('git', args, { cwd: hub.remote, env, input, encoding: 'utf8' }).trim();
  return {
    [`POST ${GIT}/blobs`]: (_, { content, encoding }) => [
      201,
      { sha: git(['hash-object', '-w', '--stdin'], Buffer.from(content, encoding)) },
    ],
    [`POST ${GIT}/trees`]: (_, { base_tree, tree }) => {
      git(['read-tree', base_tree]);
      const rows = tree.map(({ path, mode, sha }) => `${sha ? mode : 0} ${sha ?? '0'.repeat(40)}\t${path}\n`);
      git(['update-index', '--index-info'], hub.dropsFiles ? '' : rows.join(''));
      return [201, { sha: git(['write-tree']) }];
    },
    [`POST ${GIT}/commits`]: (_, { message, tree, parents, author, committer }) => {
      const sha = git(['commit-tree', ...parents.flatMap((parent) => ['-p', parent]), tree], message);
      return [201, { sha, tree: { sha: tree }, verification: { verified: !author && !committer && !hub.unsigned } }];
    },
    [`POST ${GIT}/refs`]: (_, { ref, sha }) => [
      201,
      { ref, object: { sha }, node_id: git(['update-ref', ref, sha, '']) },
    ],
    [`PATCH ${GIT}/refs/{ref}`]: ([ref], { sha }) => {
      git(['merge-base', '--is-ancestor', `refs/${ref}`, sha]);
      return [200, { ref, object: { sha }, node_id: git(['update-ref', `refs/${ref}`, sha]) }];
    },
  };
}
