import { expect, test } from 'vitest';
import { expandEnv, secretsOf } from '../../src/config/env.ts';
import { loadConfig } from '../../src/config/load.ts';
import { scratch } from '../support/scratch.ts';

async function secrets(keys, env) {
  const cwd = scratch({ 'task.json': { prompt: 'Fix it.', model: 'anthropic/claude', ...keys } });
  return secretsOf(await loadConfig({ task: 'task.json', cwd, env }), env).sort();
}

test('${NAME} is expanded once, and nothing else is', () => {
  expect(expandEnv('${A}/$B/${B}', { A: '${B}$&', B: 'b' })).toBe('${B}$&/$B/b');
});

test.each([{}, { A: '' }])('an unset or empty name is an error (%j)', (env) => {
  expect(() => expandEnv('${A}', env)).toThrow(/A is not set/);
});

test('whatever the configuration names is a secret', async () => {
  const names = ['MODEL', 'SEARCH', 'EMBED', 'SIGN', 'HOOK', 'HEADER', 'SCRIPT', 'SERVER', 'REMOTE'];
  const env = Object.fromEntries([...names, 'UNUSED'].map((name) => [name, `value-of-${name}`]));
  const headers = { Authorization: 'Bearer literal-123', 'X-Other': '${HEADER}', Accept: 'application/json' };
  const task = {
    model: { provider: 'openai', name: 'm', api_key_env: 'MODEL' },
    web_search: { provider: 'brave', api_key_env: 'SEARCH' },
    memory: { embeddings: { base_url: 'https://example.com', name: 'm', api_key_env: 'EMBED' } },
    hooks: {
      on_event: [
        { type: 'http', url: '${HOOK}', secret_env: 'SIGN', headers },
        { command: 'true', env: 'SCRIPT' },
      ],
    },
    mcp_servers: {
      local: { command: 'x', env: { A: '${SERVER}', API_KEY: 'literal-456', MODE: 'read-only' } },
      remote: { url: 'https://example.com/${REMOTE}' },
    },
  };
  expect(await secrets(task, env)).toEqual(['literal-123', 'literal-456', ...names.map((name) => env[name])].sort());
});

test.each([
  ['ANTHROPIC_API_KEY', 'sk-ant-abc123', true],
  ['INPUT_GITHUB-TOKEN', 'ghs_abc123', true],
  ['PGPASSWORD', 'hunter2', true],
  ['npm_config_authToken', 'abc-def-ghi', true],
  ['AWS_SECRET_ACCESS_KEY', '/Xq9JalrXUtnFEMI/K7MDENG+bPxRfiCYzzzzzzz', true],
  ['DB_PASS', 'c0rrect-horse', true],
  ['GH_PAT', 'c0rrect-horse', true],
  ['NPM_AUTH', 'c0rrect-horse', true],
  ['npm_config__auth', 'c0rrect-horse', true],
  ['MYSQL_PWD', 'c0rrect-horse', true],
  ['PWD', 'work-folder', false],
  ['BYPASS', 'internal-hosts', false],
  ['GIT_AUTHOR_EMAIL', 'me@example.com', false],
  ['AUTH_URL', 'https://login.example.com', false],
  ['USE_TOKEN', 'true', false],
  ['POSTGRES_PASSWORD', 'postgres', false],
  ['MAX_TOKENS', '128000', false],
  ['SSH_KEY', '/Users/reviewer/keys/deploy', false],
  ['SECRET_FILE', 'config/app.enc', false],
  ['GIT_CONFIG_KEY_0', 'safe.directory', false],
  ['KEYBOARD_LAYOUT', 'us-international', false],
  ['TOKENIZERS_CACHE', 'models-cache', false],
])('%s=%s is a secret: %s', async (name, value, secret) => {
  expect(await secrets({}, { [name]: value })).toEqual(secret ? [value] : []);
});

test("a model's headers, a server's arguments and the clouds' credential files hold secrets", async () => {
  const credential_source = { url: 'https://example.com', headers: { Authorization: 'Bearer request-123' } };
  const root = scratch({
    'google.json': { type: 'external_account', private_key: 'private-123', credential_source },
    aws: '[default]\naws_secret_access_key = secret-123\n',
    token: 'oidc-123\n',
  });
  const env = {
    GATEWAY: 'gateway-123',
    DATABASE: 'database-123',
    GOOGLE_APPLICATION_CREDENTIALS: `${root}/google.json`,
    AWS_SHARED_CREDENTIALS_FILE: `${root}/aws`,
    AWS_WEB_IDENTITY_TOKEN_FILE: `${root}/token`,
    AZURE_FEDERATED_TOKEN_FILE: `${root}/missing`,
  };
  const task = {
    model: { provider: 'openai', name: 'm', headers: { 'x-team': '${GATEWAY}', 'x-api-key': 'literal-123' } },
    mcp_servers: { db: { command: 'x', args: ['${DATABASE:-none}'] } },
  };
  const names = ['database', 'gateway', 'literal', 'oidc', 'private', 'request', 'secret'];
  expect(await secrets(task, env)).toEqual(names.map((name) => `${name}-123`));
});

test.each([
  ['postgres://app:c0rrect%2Fhorse@db:5432/app', ['c0rrect%2Fhorse', 'c0rrect/horse']],
  ['redis://:c0rrect@horse@cache', ['c0rrect@horse']],
  ['Server=db;User Id=app;Password=c0rrect-horse;', ['c0rrect-horse']],
  ['jdbc:mysql://db/app?user=app&password=c0rrect-horse', ['c0rrect-horse']],
  ['postgres://postgres:postgres@localhost/test', []],
  ['https://example.com:8443/people/@someone', []],
])('the password in %s is a secret, whatever the variable is called', async (value, found) => {
  expect(await secrets({}, { DATABASE: value })).toEqual(found);
});
