import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../gate/globs.ts';
import { remove } from '../os/files.ts';

/** What commands find at a path. A rule for a deeper path wins, and at the same path, the later rule. */
export type MountRule =
  /** This folder of the host's, whatever other rules say of the folders above. */
  | { kind: 'mount'; path: string; source: string; writable: boolean }
  /** A writable folder that is thrown away. It is new and empty, unless it is kept in `source`. */
  | { kind: 'private'; path: string; source?: string }
  /** The host's own file or folder, read-only, where a private folder would cover it. */
  | { kind: 'show'; path: string }
  /** A symlink, in a private folder. */
  | { kind: 'link'; path: string; target: string }
  /** Read-only, where it would be writable. */
  | { kind: 'guard'; path: string }
  /** Empty and read-only, where it would be in sight. */
  | { kind: 'hide'; path: string }
  /** A read-only file in a private folder, so that no other can be made there. */
  | { kind: 'reserve'; path: string; text: string };

export interface MountView {
  /** For bubblewrap, after a read-only mount of the whole system. */
  args: string[];
  shows(file: string): boolean;
}

interface Mounted {
  path: string;
  holds: 'host' | 'private' | 'nothing';
  /** Where the writes go, if it is writable. */
  writes?: string;
}

const APPLIES: Record<MountRule['kind'], (above: Mounted) => boolean> = {
  mount: () => true,
  private: ({ holds }) => holds !== 'nothing',
  show: ({ holds }) => holds === 'private',
  link: ({ holds }) => holds === 'private',
  reserve: ({ holds }) => holds === 'private',
  guard: ({ holds, writes }) => holds === 'host' && writes !== undefined,
  hide: ({ holds }) => holds === 'host',
};

/** Turns rules into mounts. What they need on the host is made in `folder`, and never in the workspace. */
export function buildView(rules: MountRule[], folder: string): MountView {
  const empty = path.join(folder, 'empty');
  fs.writeFileSync(empty, '');
  const mounted = new Map<string, Mounted>();
  const links: string[] = [];
  const args: string[] = [];
  const last: string[] = [];

  const above = (file: string): Mounted =>
    mounted.get(file) ?? (file === '/' ? { path: file, holds: 'host' } : above(path.dirname(file)));

  function bind(source: string, at: string, holds: Mounted['holds'], writable = false): void {
    args.push(writable ? '--bind' : '--ro-bind', source, at);
    mounted.set(at, { path: at, holds, ...(writable && { writes: source }) });
  }

  /** Where `at` lies on the host, in a private folder. A link that an earlier shell left there would be followed. */
  function withoutLink(at: string): string | undefined {
    const { path: top, holds, writes } = above(at);
    if (holds !== 'private' || writes === undefined) return undefined;
    const file = path.join(writes, path.relative(top, at));
    if (fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) fs.unlinkSync(file);
    return file;
  }

  /** A mount point cannot be renamed. Its parents could, and take it along, unless they are mount points too. */
  function pin(at: string): void {
    const { path: top, holds, writes } = above(at);
    if (top === at || writes === undefined) return;
    pin(path.dirname(at));
    const source = withoutLink(at) ?? path.join(writes, path.relative(top, at));
    fs.mkdirSync(source, { recursive: true });
    bind(source, at, holds, true);
  }

  function apply(rule: MountRule): void {
    const at = rule.path;
    if (!mounted.has(at)) pin(path.dirname(at));
    const onHost = withoutLink(at);
    if (rule.kind === 'mount') bind(rule.source, at, 'host', rule.writable);
    else if (rule.kind === 'private') {
      if (rule.source) fs.mkdirSync(rule.source, { recursive: true });
      bind(rule.source ?? fs.mkdtempSync(`${folder}/`), at, 'private', true);
    } else if (rule.kind === 'reserve') {
      const file = path.join(folder, `file-${args.length}`);
      fs.writeFileSync(file, rule.text);
      bind(file, at, 'nothing');
    } else if (rule.kind === 'show' || rule.kind === 'guard') bind(at, at, 'host');
    else if (rule.kind === 'link' && onHost) {
      remove(onHost);
      fs.symlinkSync(rule.target, onHost);
      links.push(at);
    } else if (rule.kind === 'hide' && fs.statSync(at).isDirectory()) {
      args.push('--tmpfs', at);
      // Deeper rules may still need mount points in it.
      last.push(at);
      mounted.set(at, { path: at, holds: 'nothing' });
    } else bind(empty, at, 'nothing');
  }

  const depth = (rule: MountRule): number => rule.path.split('/').length;
  for (const rule of rules.toSorted((a, b) => depth(a) - depth(b))) {
    const parent = above(rule.path);
    const undoesPrivate = parent.path === rule.path && parent.holds === 'private' && rule.kind !== 'mount';
    if (!undoesPrivate && APPLIES[rule.kind](parent) && !links.some((link) => isInside(link, rule.path))) apply(rule);
  }
  const sealed = last.filter((at) => above(at).holds === 'nothing').flatMap((at) => ['--remount-ro', at]);
  return { args: [...args, ...sealed], shows: (file) => above(file).holds === 'host' };
}
