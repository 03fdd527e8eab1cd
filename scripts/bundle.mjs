// Builds dist/: a split ESM bundle, the library's types, and the licences of all that went in.
// Usage: node scripts/bundle.mjs [OUTDIR]
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { licencesOf } from './bundle/licences.mjs';
import { oneCoreChunk, onlyUsedApis, requireBuiltins } from './bundle/start-up.mjs';
import { writeTypes } from './bundle/types.mjs';

const root = path.resolve(import.meta.dirname, '..');
const outdir = path.resolve(process.argv[2] ?? path.join(root, 'dist'));

// Packages written as CommonJS call `require` for Node's own modules.
const banner =
  "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);";

fs.rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { cli: 'src/cli/main.ts', action: 'src/action/main.ts', index: 'src/index.ts' },
  outdir,
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  minify: true,
  legalComments: 'none',
  metafile: true,
  banner: { js: banner },
  plugins: [
    oneCoreChunk(['src/stages/api.ts', 'src/stages/plan.ts', 'src/stages/act.ts']),
    requireBuiltins,
    onlyUsedApis,
  ],
  alias: {
    debug: './scripts/bundle/debug.cjs',
    'string-width': './scripts/bundle/string-width.mjs',
    // This build of yaml is ESM, so the parts that we do not use are left out.
    yaml: './node_modules/yaml/browser/index.js',
    // Only for downloading artifacts, which we never do, and it needs a package that has no licence.
    'unzip-stream': './scripts/bundle/absent.mjs',
  },
});

const cli = path.join(outdir, 'cli.js');
fs.writeFileSync(cli, `#!/usr/bin/env node\n${fs.readFileSync(cli, 'utf8')}`);
fs.chmodSync(cli, 0o755);
fs.writeFileSync(path.join(outdir, 'LICENSES.txt'), licencesOf(root, Object.keys(metafile.inputs)));
if (!process.env.NO_TYPES) writeTypes(root, path.join(outdir, 'types'));
