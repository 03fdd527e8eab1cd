import type { Env } from '../../os/env.ts';
import { trustedPath } from '../../os/env.ts';

/** How the owner set git up: its configuration, its identity, and the way to the remote. */
const PASSED =
  /^(HOME|XDG_CONFIG_HOME|TMPDIR|SSH_AUTH_SOCK|SSL_CERT_\w+|(https?|no|all)_proxy|GIT_(CONFIG_(?!PARAMETERS)|AUTHOR_|COMMITTER_|SSH|SSL_)\w*)$/i;

/** For a git that the tools run outside the sandbox. It holds no secret of the runner's, and waits for nobody. */
export function gitEnvironment(env: Env, workspace: string): Env {
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => PASSED.test(name))),
    PATH: trustedPath(env, workspace),
    LC_ALL: 'C.UTF-8',
    GIT_PAGER: 'cat',
    GIT_EDITOR: ':',
    GIT_SEQUENCE_EDITOR: ':',
    GIT_TERMINAL_PROMPT: '0',
  };
}
