import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { git, scratch } from './scratch.ts';

/** Gitea will not run as root. */
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

/** Everything that would contact another host is off. */
const settings = (home, port) => `
WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Error
`;

async function freePort() {
  const server = net.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A real Gitea on loopback with these users. `api(user, 'POST /path', body)` calls it as one of them. */
export async function startGitea(users) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const home = scratch();
  const config = path.join(home, 'app.ini');
  fs.writeFileSync(config, settings(home, port));
  if (NOBODY.uid) for (const file of [home, config]) fs.chownSync(file, NOBODY.uid, NOBODY.gid);
  const options = { ...NOBODY, cwd: home, env: { PATH: process.env.PATH, HOME: home, GITEA_WORK_DIR: home } };
  const gitea = (...args) => execFileSync('gitea', ['--config', config, ...args], { ...options, encoding: 'utf8' });

  gitea('migrate');
  const tokens = {};
  for (const name of users) {
    const account = ['--username', name, '--email', `${name}@example.test`, '--random-password'];
    const created = gitea('admin', 'user', 'create', ...account, '--must-change-password=false', '--access-token');
    tokens[name] = /\b[0-9a-f]{40}\b/.exec(created)[0];
  }

  const server = spawn('gitea', ['--config', config, 'web'], { ...options, stdio: 'ignore', detached: true });
  const exited = once(server, 'exit');
  onTestFinished(async () => {
    if (server.exitCode === null) process.kill(-server.pid, 'SIGKILL');
    await exited;
  });

  async function api(user, route, body?) {
    const [method, where] = route.split(' ');
    const headers = { authorization: `token ${tokens[user]}`, 'content-type': 'application/json' };
    const response = await fetch(`${url}/api/v1${where}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${route}: ${response.status} ${text}`);
    return response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : text;
  }
  await vi.waitFor(() => api(users[0], 'GET /version'), { timeout: 90_000, interval: 250 });
  return { url, tokens, api };
}

/** The repository approver/shop with the branches of `origin`. `env` is that of a job there, which runs as `runner`. */
export async function startShop(origin) {
  const { url, tokens, api } = await startGitea(['approver', 'runner', 'writer', 'stranger']);
  const shop = (user, route, body?) => api(user, route.replace(' ', ' /repos/approver/shop'), body);
  await api('approver', 'POST /user/repos', { name: 'shop', default_branch: 'main' });
  // Gitea tells only a repository's admins what access other people have.
  await shop('approver', 'PUT /collaborators/runner', { permission: 'admin' });
  await shop('approver', 'PUT /collaborators/writer', { permission: 'write' });
  const remote = `${url}/approver/shop.git`;
  git(origin, 'push', '-q', '--all', remote.replace('//', `//approver:${tokens.approver}@`));
  // Gitea takes a push in after it has answered.
  await vi.waitFor(() => shop('approver', 'GET /branches/main'), { timeout: 60_000 });
  const addresses = { GITHUB_SERVER_URL: url, GITHUB_API_URL: `${url}/api/v1`, GITHUB_REPOSITORY: 'approver/shop' };
  return { url, api, shop, remote, env: { ...addresses, GITHUB_TOKEN: tokens.runner } };
}
