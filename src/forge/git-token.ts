import type { Env } from '../os/env.ts';

/** Lets git use the token at `server` without writing it to disk, in place of any that the CI's checkout left behind. */
export function withGitToken(env: Env, server: string | undefined, user: string, token: string | undefined): Env {
  if (!token || !server) return env;
  const key = `http.${new URL(server).origin}/.extraheader`;
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  return {
    ...env,
    GIT_CONFIG_COUNT: `${first + 2}`,
    // A blank value empties the list of headers. GitHub refuses a request that has two.
    [`GIT_CONFIG_KEY_${first}`]: key,
    [`GIT_CONFIG_VALUE_${first}`]: '',
    [`GIT_CONFIG_KEY_${first + 1}`]: key,
    [`GIT_CONFIG_VALUE_${first + 1}`]: `Authorization: Basic ${btoa(`${user}:${token}`)}`,
  };
}
