import { absent } from '../error.ts';
import type { Forge } from '../forge.ts';
import type { ForgeHost } from '../host.ts';
import { withGitCredentials } from './access.ts';
import { connect, type GitHubConnection } from './client.ts';
import { githubForge } from './forge.ts';
import { personOf } from './records.ts';

export type GitHubServer = Omit<GitHubConnection, 'owner' | 'repo'>;

export function githubHost(
  server: GitHubServer,
  forgeOf: (connection: GitHubConnection) => Forge = githubForge,
): ForgeHost {
  const { rest, paginate } = connect({ ...server, owner: '', repo: '' });
  const user = async () => personOf((await rest.users.getAuthenticated()).data);

  async function ownedBy(owner: string) {
    // Gitea's word for the size of a page is `limit`.
    const page = { per_page: 100, ...(server.apiUrl.endsWith('/api/v1') && { limit: 100 }) };
    const found = await paginate(rest.repos.listForOrg, { org: owner, ...page }).catch(absent);
    if (found) return found;
    // The list under a user's name has no private repository.
    if ((await user()).login.toLowerCase() !== owner.toLowerCase())
      return paginate(rest.repos.listForUser, { username: owner, ...page });
    const reachable = await paginate(rest.repos.listForAuthenticatedUser, page);
    return reachable.filter((one) => one.owner.login.toLowerCase() === owner.toLowerCase());
  }

  return {
    async repositories(name) {
      const [owner = '', ...path] = name.split('/');
      const found =
        path.length > 0 ? [(await rest.repos.get({ owner, repo: path.join('/') })).data] : await ownedBy(owner);
      return found
        .filter(({ archived }) => !archived)
        .map(({ full_name, clone_url = '', owner, name }) => ({
          name: full_name,
          cloneUrl: clone_url,
          gitEnv: withGitCredentials({ ...server.env, GITHUB_SERVER_URL: clone_url }),
          open: () => forgeOf({ ...server, owner: owner.login, repo: name }),
        }));
    },
    user,
    postIntervalMs: 1000,
  };
}
