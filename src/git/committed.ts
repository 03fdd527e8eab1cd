import type { Git } from './git.ts';

/** The texts that no file of `commit` holds. A secret that is committed already cannot leak into the repository. */
export async function notCommitted(git: Git, commit: string, texts: string[]): Promise<string[]> {
  const missing: string[] = [];
  for (const text of new Set(texts)) {
    // On stdin, so that no process list shows it. Git would take each line for a pattern of its own.
    const search = ['grep', '--quiet', '--fixed-strings', '--all-match', '--no-textconv', '-f', '-', commit, '--'];
    const input = text.split(/[\r\n]+/).join('\n');
    if (!commit || (await git.try(search, { input })) === undefined) missing.push(text);
  }
  return missing;
}
