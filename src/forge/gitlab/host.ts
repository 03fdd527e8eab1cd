import * as z from 'zod';
import { absent } from '../error.ts';
import { withGitToken } from '../git-token.ts';
import type { ForgeHost } from '../host.ts';
import { connect, type GitLabConnection, read, WHOLE_PAGES } from './client.ts';
import { gitlabForge } from './forge.ts';
import { listedProjectSchema, userSchema } from './records.ts';

export function gitlabHost(server: Omit<GitLabConnection, 'project'>): ForgeHost {
  const { rest } = connect({ ...server, project: '' });

  /** A path may be that of a project, of a group or of a user. */
  async function projectsAt(path: string) {
    const one = path.includes('/') && (await read(listedProjectSchema, rest.Projects.show(path)).catch(absent));
    if (one) return [one];
    const list = z.array(listedProjectSchema);
    const inGroup = rest.Groups.allProjects(path, { includeSubgroups: true, withShared: false, ...WHOLE_PAGES });
    return (await read(list, inGroup).catch(absent)) ?? read(list, rest.Users.allProjects(path, WHOLE_PAGES));
  }

  return {
    repositories: async (path) =>
      (await projectsAt(path))
        .filter(({ archived }) => !archived)
        .map(({ id, path_with_namespace, http_url_to_repo }) => ({
          name: path_with_namespace,
          cloneUrl: http_url_to_repo,
          gitEnv: withGitToken(server.env, http_url_to_repo, 'oauth2', server.token),
          open: () => gitlabForge({ ...server, project: `${id}` }),
        })),

    async user() {
      const { username, bot = false } = await read(userSchema, rest.Users.showCurrentUser());
      return { login: username, bot };
    },

    postIntervalMs: 200,
  };
}
