import type { ProjectFiles } from '../../config/toolchain/toolchain.ts';
import { giteaStarter, githubStarter } from './actions.ts';
import { gitlabStarter } from './gitlab.ts';

export const STARTERS = { github: githubStarter, gitlab: gitlabStarter, gitea: giteaStarter };

export type ForgeName = keyof typeof STARTERS;

/** `remote` is a host and a path. Its name comes first, since a mirror carries another forge's files. */
export function detectForge(remote: string, { has, hasFolder }: ProjectFiles): ForgeName | undefined {
  const [host = '', ...path] = remote.split('/');
  if (/github|\.ghe\.com$/.test(host)) return 'github';
  if (/gitlab/.test(host)) return 'gitlab';
  if (/gitea|forgejo|codeberg/.test(host)) return 'gitea';
  if (has('.gitlab-ci.yml') || hasFolder('.gitlab')) return 'gitlab';
  if (hasFolder('.gitea')) return 'gitea';
  // Only GitLab has groups within groups.
  return host && path.length > 2 ? 'gitlab' : undefined;
}
