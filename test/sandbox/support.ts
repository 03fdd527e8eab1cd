import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import { createRedactor } from '../../src/events/redact.ts';
import { createFork } from '../../src/sandbox/fork.ts';
import { openShell } from '../../src/sandbox/open.ts';
import { probeSandbox } from '../../src/sandbox/probe.ts';
import { need } from '../support/programs.ts';
import { repository, scratch } from '../support/scratch.ts';

const NOBODY = 65534;

/** Root tests itself and an ordinary user. Anyone else tests only themselves. */
export const USERS = [
  { name: process.getuid() === 0 ? 'root' : 'an ordinary user' },
  ...(process.getuid() === 0 ? [{ name: 'an ordinary user', uid: NOBODY }] : []),
];

export async function needSandbox(context) {
  need(context, 'bwrap');
  const { problem } = await probeSandbox('auto', process.env);
  if (problem && process.env.RUNNER_TEST_STRICT) throw new Error(problem);
  if (problem) context.skip(problem);
}

export const policyWith = ({ paths = {}, network = {} } = {}) => [
  {
    paths: { allow: ['.'], protected: ['.github/workflows/**'], secret: ['.env*'], ...paths },
    network: { allow: ['*'], private: [], ...network },
  },
];

const optionsWith = ({ env, home = scratch(), ...options }) => ({
  level: 'bubblewrap',
  workspace: options.workspace ?? repository(),
  access: 'write',
  env: { PATH: process.env.PATH, HOME: home, TMPDIR: scratch(), ...env },
  pass: [],
  policy: policyWith(),
  guarded: [],
  hidden: [],
  secrets: [],
  ...options,
});

/** A Shell that closes when the test ends, with its options and the events that it emitted. */
export function shellWith(given) {
  const options = optionsWith(given);
  const events = [];
  const fork = given.fork === true ? (signal) => createFork(options.workspace, { ...options, signal }) : given.fork;
  const shell = openShell({ ...options, fork, redactor: createRedactor(options.secrets), emit: (e) => events.push(e) });
  onTestFinished(shell.close);
  return { ...options, ...shell, events };
}

let driver: string;

/** The same in another process, as `user`, who is given the workspace, the home folder and the folders in `owns`. */
export function shellAs({ uid }, { owns = [], ...given }) {
  const options = optionsWith(given);
  driver ??= buildSync({
    entryPoints: [path.join(import.meta.dirname, 'driver.ts')],
    bundle: true,
    write: false,
    format: 'esm',
    platform: 'node',
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
  }).outputFiles[0].text;
  const cwd = scratch({ 'driver.mjs': driver });
  const folders = [cwd, options.workspace, options.env.HOME, options.env.TMPDIR, ...owns].filter(Boolean);
  if (uid) execFileSync('chown', ['-R', `${uid}:${uid}`, ...folders]);

  const child = fork('driver.mjs', [JSON.stringify(options)], { cwd, uid, gid: uid, execArgv: [], env: options.env });
  const exited = once(child, 'exit');
  const died = exited.then(([code]) => [{ error: !child.killed && `The driver exited with ${code}.` }]);
  const events = [];
  child.on('message', ({ event, id, ...reply }) => (event ? events.push(event) : child.emit(`reply ${id}`, reply)));
  let calls = 0;
  const call = async (method, ...args) => {
    const id = calls++;
    child.send({ id, method, args });
    const [{ value, error }] = await Promise.race([once(child, `reply ${id}`), died]);
    if (error) throw new Error(error);
    return value;
  };
  onTestFinished(async () => {
    if (child.connected && !child.killed) await call('close');
    await exited;
  });
  return { ...options, events, run: (...args) => call('run', ...args), kill: () => child.kill('SIGKILL') };
}

/** A `sleep` that no other process resembles, and a way to count those that are running. */
export function sleeper() {
  const command = `sleep 300.${process.pid}${Math.floor(Math.random() * 1e6)}`;
  const listing = () => execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8', maxBuffer: 2 ** 26 });
  return {
    command,
    count: () =>
      listing()
        .split('\n')
        .filter((line) => line.trim() === command).length,
  };
}

/** An HTTP server that closes when the test ends. By default it is on 127.0.0.1. */
export async function serve(handler, where = { host: '127.0.0.1', port: 0 }) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(request);
    handler(request, response);
  });
  await once(server.listen(where), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { server, requests, port, host: `${where.host}:${port}`, url: `http://${where.host}:${port}` };
}

/** Every file under a folder, `.git` included, with its content and time. */
export function contentsOf(root) {
  const names = fs.readdirSync(root, { recursive: true }).sort();
  return names.map((name) => {
    const stat = fs.lstatSync(path.join(root, name));
    // Git touches an object that it would otherwise write again, even in a repository that it only borrows from.
    const time = name.startsWith('.git/objects/') ? 0 : stat.mtimeMs;
    return stat.isFile() ? [name, fs.readFileSync(path.join(root, name), 'base64'), time] : [name];
  });
}

export const REAL_HOME = os.homedir();
