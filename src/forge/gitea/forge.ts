import type { Forge } from '../forge.ts';
import type { GitHubConnection } from '../github/client.ts';
import { githubForge } from '../github/forge.ts';

/** Gitea shares most of GitHub's REST API. It has no GraphQL, and no protected environments. */
export const giteaForge = (connection: GitHubConnection): Forge => ({
  ...githubForge({ ...connection, graphqlUrl: undefined }),
  releasedBy: async () => [],
  pushRisks: () => [],
});
