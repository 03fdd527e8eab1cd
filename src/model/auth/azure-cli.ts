import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { parseOrNothing } from '../../config/json.ts';
import { type Env, homeOf, trustedEnv } from '../../os/env.ts';
import { runProcess } from '../../os/process.ts';
import { ModelError } from '../error.ts';
import { ENTRA_SCOPE } from './federation.ts';
import type { TokenContext, TokenSource } from './token.ts';

/** Older versions of `az` give no expiry in seconds. Every version gives a token with at least this long to live. */
const MIN_LIFE_SECONDS = 300;

/** azure/login sets no variable: it leaves a session of the `az` command. */
export function azureCli(env: Env): TokenSource | undefined {
  const folder = env.AZURE_CONFIG_DIR || path.join(homeOf(env), '.azure');
  if (!fs.existsSync(path.join(folder, 'azureProfile.json'))) return undefined;
  return {
    advice: 'Check that `az` is logged in, as an identity that has a role on the resource.',
    async obtain({ signal, workspace }: TokenContext) {
      const args = ['account', 'get-access-token', '--scope', ENTRA_SCOPE, '--output', 'json'];
      const { stdout, stderr } = await runProcess('az', args, {
        cwd: '/',
        env: trustedEnv(env, workspace ?? folder),
        signal,
        timeout: 60,
      });
      const schema = z.object({ accessToken: z.string(), expires_on: z.coerce.number().optional() });
      const { data } = schema.safeParse(parseOrNothing(stdout));
      if (!data) throw new ModelError('key', `az failed: ${stderr.trim().split('\n', 1)[0]}`);
      const expires_in = data.expires_on ? data.expires_on - Date.now() / 1000 : MIN_LIFE_SECONDS;
      return { access_token: data.accessToken, expires_in };
    },
  };
}
