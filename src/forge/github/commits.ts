import type { Forge } from '../forge.ts';
import type { GitHubApi } from './client.ts';

type FileMode = '100644' | '100755' | '120000' | '160000';

/** GitHub signs an App's commit only if it names no author, committer or signature. */
export const githubCommits = ({ rest, here }: GitHubApi): Forge['commits'] => ({
  async create({ baseTree, files, parents, message }) {
    const entries = [];
    for (const { path, mode, object, content } of files) {
      const encoded = (await content?.())?.toString('base64');
      if (encoded !== undefined) await rest.git.createBlob({ ...here, content: encoded, encoding: 'base64' });
      const type = mode === '160000' ? 'commit' : 'blob';
      entries.push({ path, mode: mode as FileMode, type, sha: object ?? null } as const);
    }
    const tree =
      entries.length > 0
        ? (await rest.git.createTree({ ...here, base_tree: baseTree, tree: entries })).data.sha
        : baseTree;
    const { data } = await rest.git.createCommit({ ...here, message, tree, parents });
    return { commit: data.sha, tree: data.tree.sha, verified: data.verification.verified };
  },

  async moveBranch(branch, sha, isNew) {
    if (isNew) await rest.git.createRef({ ...here, ref: `refs/heads/${branch}`, sha });
    else await rest.git.updateRef({ ...here, ref: `heads/${branch}`, sha, force: false });
  },
});
