import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { isInside } from '../gate/globs.ts';
import { enterOptions, inNamespace } from '../os/namespace.ts';
import { startProcess } from '../os/process.ts';
import { copyTree } from './copy.ts';
import { findProgram } from './programs.ts';
import type { Reaper } from './reaper.ts';

/** A folder that starts with the content of `source`, and keeps its writes to itself. */
export interface FolderLayer {
  at: string;
  source: string;
  /** `overlay` and `copy` use that method alone. `any` copies where an overlay fails. */
  method: 'overlay' | 'copy' | 'any';
}

/** Overlays exist only in a mount namespace of their own, which needs no privilege. On the host they look empty. */
export interface Layers {
  /** Put before a command line, this runs it in that namespace. Empty where nothing is overlaid. */
  enter: string[];
  /** The folders that make up each overlay, from the top down. */
  stacks: Map<string, string[]>;
  /** A path at which the runner finds what the namespace has at `file`. */
  locate(file: string): string;
}

export interface LayerOptions {
  /** Takes the overlays' writes. */
  folder: string;
  /** In which the sources lie. */
  parent?: Layers;
  reaper: Reaper;
  PATH: string;
  signal?: AbortSignal;
}

const NO_LAYERS: Layers = { enter: [], stacks: new Map(), locate: (file) => file };

/** These would be read as the syntax of mount options. */
const UNMOUNTABLE = /[,:\\"\ufffd]/;

// Mounts, reports its id and each mount's exit code, and keeps the namespace alive until its input ends.
// `volatile` spares the unmount a sync of the whole disk.
const KEEP_MOUNTED = `
while (($#)); do
  mount -n -t overlay overlay -o "userxattr,volatile,index=off,$1" "$2" &
  mounts+=($!)
  shift 2
done
for pid in "\${mounts[@]}"; do wait $pid; codes+=($?); done
echo $$ "\${codes[@]}"
read -r
`;

export async function openLayers(wanted: FolderLayer[], options: LayerOptions): Promise<Layers> {
  const { parent = NO_LAYERS, signal } = options;
  const overlays = wanted.filter(({ source, method }) => method !== 'copy' && !UNMOUNTABLE.test(source));
  for (const { at } of wanted) fs.mkdirSync(at, { recursive: true });
  const layers = await mountOverlays(overlays, parent, options);
  for (const { at, source, method } of wanted.filter(({ at }) => !layers.stacks.has(at))) {
    if (method === 'overlay') fs.rmdirSync(at);
    else await copyTree(parent.locate(source), at, { signal });
  }
  return layers;
}

/** With `mount` in a bubblewrap, since only bubblewrap 0.10 and later can make overlays, and only for one sandbox. */
async function mountOverlays(overlays: FolderLayer[], parent: Layers, options: LayerOptions): Promise<Layers> {
  const { folder, reaper, PATH } = options;
  const [bwrap, bash, nsenter] = ['bwrap', 'bash', 'nsenter'].map((name) => findProgram(name, PATH));
  if (overlays.length === 0 || !bwrap || !bash || !nsenter || UNMOUNTABLE.test(folder)) return NO_LAYERS;

  const mounts = overlays.map(({ at, source }, index) => {
    const [upper, work] = [path.join(folder, `upper-${index}`), path.join(folder, `work-${index}`)];
    for (const one of [upper, work]) fs.mkdirSync(one);
    const lower = parent.stacks.get(source) ?? [source];
    return { at, stack: [upper, ...lower], how: `lowerdir=${lower.join(':')},upperdir=${upper},workdir=${work}` };
  });
  const namespace = ['--unshare-user', '--uid', '0', '--gid', '0', '--cap-add', 'ALL', '--dev-bind', '/', '/'];
  const script = [bash, '--norc', '-c', KEEP_MOUNTED, 'layers', ...mounts.flatMap(({ at, how }) => [how, at])];
  const started = await startProcess(bwrap, [...namespace, ...script], { cwd: '/', env: { PATH } });
  reaper.watch(started);
  started.child.stderr.resume();
  const { value: report = '' } = await readline.createInterface(started.child.stdout)[Symbol.asyncIterator]().next();
  const [pid = '', ...codes] = String(report).split(' ');

  const stacks = new Map(mounts.filter((_, index) => codes[index] === '0').map(({ at, stack }) => [at, stack]));
  if (stacks.size === 0) return NO_LAYERS;
  return {
    enter: [nsenter, ...enterOptions(pid)],
    stacks,
    locate: (file) => ([...stacks.keys()].some((at) => isInside(at, file)) ? inNamespace(pid, file) : file),
  };
}
