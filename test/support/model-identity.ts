import http from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { demand } from './model-rules.ts';

const GRANT = 'urn:ietf:params:oauth:grant-type';

/** Each token service, by its host. It throws a complaint, or returns any OIDC token offered and the audience due. */
const SERVICES = {
  'api.anthropic.com/v1/oauth/token'(body, headers) {
    demand(headers['anthropic-beta'] === 'oauth-2025-04-20,oidc-federation-2026-04-01', 'a beta header is missing');
    demand(
      body.grant_type === `${GRANT}:jwt-bearer` && body.federation_rule_id && body.organization_id,
      'a field is missing',
    );
    return [body.assertion, 'https://api.anthropic.com'];
  },
  'auth.openai.com/oauth/token'(body) {
    demand(
      body.grant_type === `${GRANT}:token-exchange` && body.identity_provider_id && body.service_account_id,
      'a field is missing',
    );
    demand(body.subject_token_type === 'urn:ietf:params:oauth:token-type:jwt', 'unknown token type');
    return [body.subject_token, 'https://api.openai.com/v1'];
  },
  'login.microsoftonline.com/tenant/oauth2/v2.0/token'(body) {
    demand(
      body.grant_type === 'client_credentials' && body.client_id && body.client_assertion_type,
      'a field is missing',
    );
    demand(body.scope === 'https://ai.azure.com/.default', 'unknown scope');
    return [body.client_assertion, 'api://AzureADTokenExchange'];
  },
  'oauth2.googleapis.com/token'(body) {
    const { scope } = JSON.parse(Buffer.from(body.assertion.split('.')[1], 'base64url').toString());
    demand(body.grant_type === `${GRANT}:jwt-bearer` && scope.endsWith('/cloud-platform'), 'a field is missing');
    return [];
  },
  'sts/v1/token'(body) {
    demand(
      body.grant_type === `${GRANT}:token-exchange` && body.scope.endsWith('/cloud-platform'),
      'a field is missing',
    );
    return [body.subject_token, 'google'];
  },
};

/**
 * GitHub's OIDC issuer and the vendors' token services, on loopback. An OIDC token can be exchanged once.
 * `env` is what a job with `id-token: write` has. `fetch` takes a request for any host here, or else to `modelUrl`.
 */
export async function startIdentityServer(modelUrl, { expires_in = 3600 } = {}) {
  const unused = new Map();
  const issued = [];
  let count = 0;

  function answer({ pathname, searchParams }, headers, text) {
    if (pathname === '/oidc') {
      demand(headers.authorization === 'Bearer made-up-request-token', 'bad request token');
      unused.set(`oidc-token-${++count}`, searchParams.get('audience'));
      return { value: `oidc-token-${count}` };
    }
    const body = headers['content-type'].includes('json')
      ? JSON.parse(text)
      : Object.fromEntries(new URLSearchParams(text));
    const [token, audience] = SERVICES[pathname.slice(1)](body, headers);
    if (audience) demand(unused.get(token) === audience && unused.delete(token), 'jti_reused, or the wrong audience');
    issued.push(`access-token-${issued.length + 1}`);
    return { access_token: issued.at(-1), token_type: 'Bearer', expires_in };
  }

  const server = http.createServer(async (request, response) => {
    response.setHeader('content-type', 'application/json');
    try {
      response.end(JSON.stringify(answer(new URL(request.url, url), request.headers, await readText(request))));
    } catch ({ message }) {
      response.writeHead(401).end(JSON.stringify({ error: 'invalid_grant', error_description: message }));
    }
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;

  function route(target) {
    const { origin, host, pathname } = new URL(target);
    if (origin === url) return target;
    return SERVICES[host + pathname] ? `${url}/${host}${pathname}` : new URL(pathname, modelUrl);
  }
  return {
    url,
    issued,
    env: {
      ACTIONS_ID_TOKEN_REQUEST_URL: `${url}/oidc?api-version=2`,
      ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'made-up-request-token',
    },
    fetch: (target, init) => fetch(route(target), init),
  };
}
