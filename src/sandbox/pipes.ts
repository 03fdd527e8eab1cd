import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { runProcess } from '../os/process.ts';

const BATCH = 32;
const CHUNK_BYTES = 64 * 1024;
/** A pipe holds 1 MiB at most. More than that comes from a stray process that is still writing. */
const LAST_CHUNKS = 16;

export interface Pipe {
  file: string;
  /** Reads what is left, without waiting for the writers to go. */
  close(): void;
}

export type OpenPipe = (onText: (text: string) => void) => Promise<Pipe>;

/**
 * Gives each command a named pipe for its output. Node's own "pipes" are sockets, on which `> /dev/stderr` fails,
 * and they cannot be handed to a sandbox that is already running.
 */
export async function createPipes(folder: string, PATH: string): Promise<OpenPipe> {
  const fileOf = (index: number): string => path.join(folder, String(index));
  const makeBatch = async (first: number): Promise<void> => {
    const files = Array.from({ length: BATCH }, (_, offset) => fileOf(first + offset));
    const { exit_code, stderr } = await runProcess('mkfifo', files, { cwd: '/', env: { PATH } });
    if (exit_code !== 0) throw new Error(`Cannot make pipes in ${folder}: ${stderr.trim()}`);
  };
  let count = 0;
  let batch = makeBatch(0);
  await batch;

  return async (onText) => {
    const index = count++;
    if (index > 0 && index % BATCH === 0) batch = makeBatch(index);
    await batch;
    return readPipe(fileOf(index), onText);
  };
}

function readPipe(file: string, onText: (text: string) => void): Pipe {
  // Open for writing too, so that the pipe does not end before the command has opened it.
  const fd = fs.openSync(file, fs.constants.O_RDWR | fs.constants.O_NONBLOCK);
  const decoder = new StringDecoder();
  const socket = new net.Socket({ fd, writable: false });
  socket.on('data', (chunk: Buffer) => onText(decoder.write(chunk)));

  return {
    file,
    close() {
      const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
      for (let chunk = 0; chunk < LAST_CHUNKS; chunk++) {
        const size = readNow(fd, buffer);
        if (size === 0) break;
        onText(decoder.write(buffer.subarray(0, size)));
      }
      onText(decoder.end());
      socket.destroy();
      fs.rmSync(file, { force: true });
    },
  };
}

function readNow(fd: number, buffer: Buffer): number {
  try {
    return fs.readSync(fd, buffer);
  } catch {
    return 0; // EAGAIN: the pipe is empty.
  }
}
