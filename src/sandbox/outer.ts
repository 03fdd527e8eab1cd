import fs from 'node:fs';
import type net from 'node:net';
import path from 'node:path';
import readline from 'node:readline';
import { failed, messageOf, StageError } from '../core/result.ts';
import { isInside } from '../gate/globs.ts';
import { type ProcessGroup, startProcess } from '../os/process.ts';
import { INNER, OUTER } from './isolation.ts';
import type { LaunchRequest } from './launcher.ts';

/** Where the outer sandbox sees the control folder. Commands find it empty. */
const CONTROL = '/dev/runner';

// Runs in the outer sandbox, where no command can see, signal or trace it, so the exit codes that it reports are true.
// It first closes the descriptors that the runner inherited, since each is a way out.
// A request is the name of a pipe in the control folder, or a name and a port to listen on.
// `set -m` gives each command a process group.
const SERVER = `
bwrap=$1 bash=$2
for fd in /proc/self/fd/*; do fd=\${fd##*/}; ((fd <= 3)) || exec {fd}>&-; done
while read -r id port; do
  if [ "$port" ]; then "$bwrap" "\${@:3}" "$port" </dev/null >/dev/null || echo "$id exited $?"; continue; fi
  (
    { read -r in; read -r out; IFS= read -r -d '' script; } <${CONTROL}/$id.script
    set -m
    "$bwrap" --args 3 "$bash" -c "$script" bash 3<${CONTROL}/$id.args <$in >$out 2>${CONTROL}/$id &
    echo "$id started $!"
    wait $!
    echo "$id exited $?"
  ) 2>/dev/null &
done
kill -KILL 0
`;

// Opens a port on the sandbox's loopback, hands the socket to the runner and leaves, so no relay has to stay.
const LISTEN = `const { argv: [, port], exit } = require('node:process');
const server = require('node:net').createServer().listen(port, '127.0.0.1', () =>
  process.send(port, server, () => exit()));`;

export interface OuterSandboxOptions {
  bwrap: string;
  bash: string;
  mounts: string[];
  /** The folder with the commands' pipes. */
  control: string;
  /** Starts it in the namespace that holds the overlays. */
  enter: string[];
}

/** A source is a path in the outer sandbox, or one in the control folder. */
export type InnerMount = [option: '--bind' | '--ro-bind' | '--ro-bind-try', source: string, at: string];

export interface InnerCommand extends Omit<LaunchRequest, 'hosts' | 'onRefusal'> {
  mounts: InnerMount[];
}

/** A running outer sandbox. It ends with its group. */
export interface OuterSandbox extends ProcessGroup {
  run(command: InnerCommand): Promise<ProcessGroup>;
  /** A socket that listens on the sandbox's loopback. 0 stands for any free port. */
  listen(port: number): Promise<net.Server>;
}

export const sandboxError = (cause: string): StageError =>
  new StageError(failed('sandbox', `The sandbox failed (${cause}). Fix that, or set \`sandbox: off\` in the policy.`));

export async function openOuterSandbox(options: OuterSandboxOptions): Promise<OuterSandbox> {
  const { bwrap, bash, mounts, control, enter } = options;
  const outer = ['--ro-bind', '/', '/', ...OUTER, ...mounts, '--bind', control, CONTROL, '--remount-ro', '/dev'];
  const listener = [...INNER, '--tmpfs', CONTROL, process.execPath, '-e', LISTEN];
  const server = [bash, '--norc', '-c', SERVER, 'sandbox', bwrap, bash, ...listener];
  // The channel for the socket is descriptor 3, which each command's arguments replace.
  const how = { cwd: '/', env: {}, ipc: true };
  // In the overlays' namespace the user is root.
  const user = ['--uid', `${process.getuid?.()}`, '--gid', `${process.getgid?.()}`];
  const asUser = enter.length > 0 && process.getuid?.() !== 0 ? [...user, '--cap-drop', 'ALL'] : [];
  const [program = bwrap, ...args] = [...enter, bwrap, ...asUser, ...outer, ...server];
  const { child, pid, exited, closed } = await startProcess(program, args, how).catch((error) => {
    throw sandboxError(messageOf(error));
  });

  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr = `${stderr}${chunk}`.slice(-1000)));
  const fault = (cause: string): StageError => sandboxError(stderr.trim() || cause);

  let ended = false;
  const waiting = new Map<string, (value?: number) => void>();
  readline.createInterface(child.stdout).on('line', (line) => {
    const [id, event, value] = line.split(' ');
    waiting.get(`${id} ${event}`)?.(Number(value));
    waiting.delete(`${id} ${event}`);
  });
  void closed.then(() => {
    ended = true;
    for (const resolve of waiting.values()) resolve();
  });
  /** The number that the server reports, or nothing if it ends first. */
  const report = (key: string): Promise<number | undefined> =>
    new Promise((resolve) => (ended ? resolve(undefined) : waiting.set(key, resolve)));
  const request = (id: string): void => void (child.stdin.writable && child.stdin.write(`${id}\n`));

  return {
    pid,
    exited,
    async run(command) {
      const id = path.basename(command.pipe);
      const { stdin = '/dev/null', stdout = command.pipe } = command;
      const files = [stdin, stdout].map((file) => inOuter(file, control));
      fs.writeFileSync(`${command.pipe}.script`, [...files, command.script].join('\n'));
      fs.writeFileSync(`${command.pipe}.args`, `${innerArguments(command, control).join('\0')}\0`);
      const [started, exited] = [report(`${id} started`), report(`${id} exited`)];
      request(id);
      const pid = await started;
      if (!pid) throw fault('it ended early');
      // The arguments may hold a secret, and scratch data can be large.
      const tidy = (): unknown =>
        ['args', 'git'].map((end) => fs.rm(`${command.pipe}.${end}`, { recursive: true, force: true }, () => {}));
      return { pid, exited: exited.then((code) => code ?? 137).finally(tidy) };
    },
    listen: (port) =>
      new Promise((resolve, reject) => {
        child.on('message', function receive(message, socket) {
          if (message !== String(port)) return;
          child.off('message', receive);
          resolve(socket as net.Server);
        });
        void report(`listen-${port} exited`).then(() => reject(fault(`it cannot listen on port ${port}`)));
        request(`listen-${port} ${port}`);
      }),
  };
}

const inOuter = (file: string, control: string): string =>
  isInside(control, file) ? CONTROL + file.slice(control.length) : file;

const innerArguments = ({ cwd, env, mounts }: InnerCommand, control: string): string[] => [
  ...INNER,
  ...mounts.flatMap(([option, source, at]) => [option, inOuter(source, control), at]),
  ...['--tmpfs', CONTROL, '--chdir', cwd, '--clearenv'],
  ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
];
