import fs from 'node:fs';
import path from 'node:path';
import { isSecret } from '../gate/secrets.ts';
import { inside, realPath } from '../os/files.ts';
import type { RunContext } from './context.ts';

export const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md'];
const MAX_INSTRUCTIONS = 32 * 1024;

/** The first of the files. A pull request's own copy is not trusted, so there they come from the checkout. */
export function instructionsOf(
  { thread, checkout, config }: RunContext,
  workspace: string,
  names = INSTRUCTION_FILES,
): string {
  const root = thread?.pinned ? checkout : workspace;
  const roots = { policy: config.policy, workspace: root, home: root };
  // A link could name any file on the machine, and the text goes to the model.
  const file = names
    .map((name) => realPath(path.join(root, name)))
    .find((one) => inside(root, one) && !isSecret(one, roots) && fs.statSync(one, { throwIfNoEntry: false })?.isFile());
  return file ? fs.readFileSync(file).subarray(0, MAX_INSTRUCTIONS).toString().replaceAll('\r\n', '\n') : '';
}
