// Exchanges the job's OIDC token for a vendor's access token.
import fs from 'node:fs';
import * as z from 'zod';
import { invalid, StageError } from '../../core/result.ts';
import type { Env } from '../../os/env.ts';
import { readReply, requestToken, type TokenContext, type TokenSource } from './token.ts';

export const ENTRA_SCOPE = 'https://ai.azure.com/.default';

const JSON_BODY = { 'content-type': 'application/json' };
const OAUTH_BETA = 'oauth-2025-04-20';

export function anthropicFederation(env: Env): TokenSource | undefined {
  if (!env.ANTHROPIC_FEDERATION_RULE_ID) return undefined;
  const fields = {
    grant_type: 'urn:ietf:params:oauth:grant-type:jwt-bearer',
    federation_rule_id: env.ANTHROPIC_FEDERATION_RULE_ID,
    organization_id: required(env, 'ANTHROPIC_ORGANIZATION_ID'),
    service_account_id: env.ANTHROPIC_SERVICE_ACCOUNT_ID || undefined,
    workspace_id: env.ANTHROPIC_WORKSPACE_ID || undefined,
  };
  const identity = identityOf(env, 'ANTHROPIC_IDENTITY_TOKEN', 'https://api.anthropic.com') ?? noIdentity('ANTHROPIC');
  return {
    headers: { 'anthropic-beta': OAUTH_BETA },
    advice:
      "Check that the rule ANTHROPIC_FEDERATION_RULE_ID matches this job's identity. If it spans workspaces, set ANTHROPIC_WORKSPACE_ID.",
    obtain: async (context) =>
      requestToken(context, 'https://api.anthropic.com/v1/oauth/token', {
        headers: { ...JSON_BODY, 'anthropic-beta': `${OAUTH_BETA},oidc-federation-2026-04-01` },
        body: JSON.stringify({ ...fields, assertion: await identity(context) }),
      }),
  };
}

export function openAiFederation(env: Env): TokenSource | undefined {
  if (!env.OPENAI_IDENTITY_PROVIDER_ID) return undefined;
  const fields = {
    grant_type: 'urn:ietf:params:oauth:grant-type:token-exchange',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    identity_provider_id: env.OPENAI_IDENTITY_PROVIDER_ID,
    service_account_id: required(env, 'OPENAI_SERVICE_ACCOUNT_ID'),
  };
  const audience = env.OPENAI_IDENTITY_AUDIENCE || 'https://api.openai.com/v1';
  const identity = identityOf(env, 'OPENAI_IDENTITY_TOKEN', audience) ?? noIdentity('OPENAI');
  return {
    advice: `Check that OPENAI_IDENTITY_PROVIDER_ID trusts this job's identity, with the audience ${audience}.`,
    obtain: async (context) =>
      requestToken(context, 'https://auth.openai.com/oauth/token', {
        headers: JSON_BODY,
        body: JSON.stringify({ ...fields, subject_token: await identity(context) }),
      }),
  };
}

export function entraFederation(env: Env): TokenSource | undefined {
  const { AZURE_CLIENT_ID: client_id, AZURE_TENANT_ID: tenant } = env;
  const identity = identityOf(env, 'AZURE_FEDERATED_TOKEN', 'api://AzureADTokenExchange');
  if (!client_id || !tenant || !identity) return undefined;
  return {
    advice:
      "Check that AZURE_CLIENT_ID has a federated credential for this job's identity, and a role on the resource.",
    obtain: async (context) =>
      requestToken(context, `https://login.microsoftonline.com/${encodeURIComponent(tenant)}/oauth2/v2.0/token`, {
        body: new URLSearchParams({
          grant_type: 'client_credentials',
          client_id,
          scope: ENTRA_SCOPE,
          client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
          client_assertion: await identity(context),
        }),
      }),
  };
}

/** The job's OIDC token: from a file, a variable or GitHub. It is read anew each time, as one can be exchanged only once. */
function identityOf(
  env: Env,
  variable: string,
  audience: string,
): ((context: TokenContext) => Promise<string>) | undefined {
  const [file, value] = [env[`${variable}_FILE`], env[variable]];
  if (file && !fs.existsSync(file))
    throw new StageError(invalid(`${variable}_FILE names ${file}, which does not exist. Correct it.`));
  if (file) return async () => fs.readFileSync(file, 'utf8').trim();
  if (value) return async () => value.trim();
  const { ACTIONS_ID_TOKEN_REQUEST_URL: address, ACTIONS_ID_TOKEN_REQUEST_TOKEN: token } = env;
  if (!address || !token) return undefined;
  return async ({ fetch, redactor }) => {
    const url = new URL(address);
    url.searchParams.set('audience', audience);
    const response = await fetch(url, { headers: { authorization: `Bearer ${token}` } });
    const { value: jwt } = await readReply(response, z.object({ value: z.string() }));
    redactor?.add(jwt);
    return jwt;
  };
}

function noIdentity(vendor: string): never {
  const remedy = `On GitHub give it the permission id-token: write; elsewhere set ${vendor}_IDENTITY_TOKEN_FILE.`;
  throw new StageError(invalid(`Federation is set up, but the job has no OIDC token. ${remedy}`));
}

function required(env: Env, variable: string): string {
  const value = env[variable];
  if (!value) throw new StageError(invalid(`Federation also needs ${variable}. Set it for this step.`));
  return value;
}
