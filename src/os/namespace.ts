// Linux shows the files of another process's mount namespace under /proc/PID/root.

export const inNamespace = (pid: string, file: string): string => `/proc/${pid}/root${file}`;

/** The reverse: the process, and the path as that process knows it. Any other path comes back as it is. */
export function namespaceOf(located: string): { pid?: string; file: string } {
  const [, pid, file = located] = /^\/proc\/(\d+)\/root(\/.*)$/s.exec(located) ?? [];
  return { pid, file };
}

/** The options with which `nsenter` runs a program there. */
export const enterOptions = (pid: string): string[] => [
  `--target=${pid}`,
  '--user',
  '--mount',
  '--preserve-credentials',
];
