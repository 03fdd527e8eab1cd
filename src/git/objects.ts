import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { remove } from '../os/files.ts';
import type { Git, GitOptions } from './git.ts';
import { lfsStorage } from './lfs.ts';

/** A command that changes an index, and its input. It is skipped if that is empty. */
export type IndexEdit = [args: string[], input: string | Buffer];

/** Git with its new objects in a folder of the runner's, where it also keeps indexes of its own. */
export interface PrivateObjects {
  git: Git;
  options(): Promise<GitOptions>;
  /** Lends `use` the name of a file, which is then removed. */
  withFile<T>(use: (file: string) => Promise<T>): Promise<T>;
  /** Edits an index that starts as `tree`, or as the repository's own, and gives the tree that results. */
  edit(tree: string | undefined, edits: IndexEdit[]): Promise<string>;
}

/** A fork keeps Git LFS content with `origin`, the repository that it was made from. */
export function openObjects(git: Git, folder: string, origin: Git): PrivateObjects {
  let places: Promise<{ index: string; options: GitOptions }> | undefined;

  async function locate(): NonNullable<typeof places> {
    const paths = git.use((client) => client.revparse(['--git-path', 'index', '--git-path', 'objects']));
    const [index = '', shared] = (await paths).split('\n').map((file) => path.resolve(git.root, file));
    fs.mkdirSync(folder, { recursive: true });
    const env = { GIT_OBJECT_DIRECTORY: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(shared) };
    return { index, options: { env, config: origin === git ? [] : [`lfs.storage=${await lfsStorage(origin)}`] } };
  }

  function located(): NonNullable<typeof places> {
    places ??= locate();
    return places;
  }

  async function withFile<T>(use: (file: string) => Promise<T>): Promise<T> {
    await located();
    const file = path.join(folder, `temporary-${randomUUID()}`);
    try {
      return await use(file);
    } finally {
      remove(file);
    }
  }

  const edit: PrivateObjects['edit'] = (tree, edits) =>
    withFile(async (file) => {
      const { index, options: shared } = await located();
      const options = { ...shared, env: { ...shared.env, GIT_INDEX_FILE: file } };
      if (tree) await git.run(['read-tree', tree], options);
      // Git goes by the index's own time to tell which of its entries it can trust.
      else if (fs.existsSync(index)) fs.cpSync(index, file, { preserveTimestamps: true });
      for (const [args, input] of edits) if (input.length > 0) await git.run(args, { ...options, input });
      return (await git.run(['write-tree'], options)).trim();
    });

  return { git, options: async () => (await located()).options, withFile, edit };
}
