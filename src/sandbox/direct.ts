import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../gate/globs.ts';
import { execa } from '../os/execa.ts';
import { existingPath } from '../os/files.ts';
import { DETACHED, exitOf } from '../os/process.ts';
import { copyTree, detachCopy } from './copy.ts';
import { MARK } from './keeper.ts';
import { type Launcher, NotStarted, type Site } from './launch.ts';
import { requireProgram } from './programs.ts';
import { survey } from './survey.ts';

/** Starts commands with no sandbox: they have the user's rights and the whole network. */
export async function directLauncher(site: Site): Promise<Launcher> {
  const bash = requireProgram('bash', site.PATH);
  const root = site.access === 'copy' ? await makeCopy(site) : site.workspace;
  const inRoot = (file: string): string =>
    isInside(site.workspace, file) ? path.join(root, path.relative(site.workspace, file)) : file;

  return async ({ script, cwd, env, pipe }) => {
    const PATH = env.PATH?.split(':').map(inRoot).join(':');
    const output = fs.openSync(pipe, 'w');
    const child = execa(bash, ['-c', script, 'bash'], {
      ...DETACHED,
      cwd: inRoot(cwd),
      env: { TMPDIR: site.temp, ...env, PATH, [MARK]: site.keeper.mark },
      // execa takes any descriptor, though its types stop at 9.
      stdio: ['ignore', output as 9, output as 9],
    });
    fs.closeSync(output);
    if (child.pid !== undefined) return { pid: child.pid, exited: exitOf(child) };
    const { originalMessage } = await child;
    throw new NotStarted(fs.existsSync(inRoot(cwd)) ? originalMessage : `The folder ${cwd} does not exist.`);
  };
}

async function makeCopy(site: Site): Promise<string> {
  const { secret, repositories } = await survey(site, site.signal);
  const copy = path.join(site.scratch, 'copy', path.basename(site.workspace));
  const omit = [...secret, ...site.hidden].flatMap((file) => existingPath(file) ?? []);
  await copyTree(site.workspace, copy, [...omit, ...repositories], site);
  await detachCopy(site.workspace, copy, repositories, site);
  return copy;
}
