import fs from 'node:fs';
import path from 'node:path';
import { walk } from '../os/scan.ts';

/** The scripts of a virtual environment, and the files through which an editable install finds its source. */
const HOLDS_PATH = /^(pyvenv\.cfg|bin\/[^/]+|lib\/[^/]+\/site-packages\/(.*\.(pth|egg-link)|_.*editable.*\.py))$/;

/** Points the virtual environments of a copy at the copy. In the sandbox, mounts do that. */
export function relocateVirtualenvs(from: string, to: string): void {
  walk(to, (folder, entry) => {
    if (!entry.isDirectory() || entry.name === 'node_modules' || entry.name === '.git') return false;
    if (!fs.existsSync(path.join(folder, 'pyvenv.cfg'))) return true;
    const visit = (file: string, inner: fs.Dirent): boolean => {
      if (inner.isFile() && HOLDS_PATH.test(path.relative(folder, file))) replacePath(file, from, to);
      return true;
    };
    walk(folder, visit, 4);
    return false;
  });
}

function replacePath(file: string, from: string, to: string): void {
  const text = fs.readFileSync(file, 'utf8');
  if (!text.includes(from) || text.includes('\0')) return;
  // `/work/app-utils` is not in `/work/app`.
  const [first = '', ...rest] = text.split(from);
  fs.writeFileSync(file, first + rest.map((after) => (/^[\w.-]/.test(after) ? from : to) + after).join(''));
}
