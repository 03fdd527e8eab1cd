import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** Writes the declarations that index.d.ts reaches. They may import no package, because an install has none. */
export function writeTypes(root, outdir) {
  const all = fs.mkdtempSync(path.join(os.tmpdir(), 'gated-runner-types-'));
  try {
    const flags = ['--declaration', '--emitDeclarationOnly', '--outDir', all];
    execFileSync(path.join(root, 'node_modules/.bin/tsc'), flags, { cwd: root, stdio: 'inherit' });
    const reached = new Set(['index.d.ts']);
    for (const file of reached) {
      const text = fs.readFileSync(path.join(all, file), 'utf8');
      for (const [, from] of text.matchAll(/(?:from |import\()['"]([^'"]+)['"]/g)) {
        if (!from.startsWith('.')) throw new Error(`The library's types reach ${from}, through ${file}.`);
        reached.add(path.join(path.dirname(file), from.replace(/\.[jt]s$/, '.d.ts')));
      }
      fs.mkdirSync(path.dirname(path.join(outdir, file)), { recursive: true });
      fs.writeFileSync(path.join(outdir, file), text.replace(/\.ts(['"])/g, '.js$1'));
    }
  } finally {
    fs.rmSync(all, { recursive: true, force: true });
  }
}
