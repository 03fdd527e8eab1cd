// Builds dist/: a split bundle with three entries, the library's types, and the licences of all that went in.
// Usage: node scripts/bundle.mjs [OUTDIR] [--no-types]
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { build, transform } from 'esbuild';
import { separateCloudSdks } from './bundle/clouds.mjs';
import { licencesOf } from './bundle/licences.mjs';
import { oneCoreChunk, requireBuiltins } from './bundle/start-up.mjs';
import { writeTypes } from './bundle/types.mjs';

const root = path.resolve(import.meta.dirname, '..');
const { values, positionals } = parseArgs({ options: { 'no-types': { type: 'boolean' } }, allowPositionals: true });
const outdir = path.resolve(positionals[0] ?? path.join(root, 'dist'));
const shared = { platform: 'node', target: 'node20.19', minify: true, legalComments: 'none' };

function write(name, text, mode) {
  fs.mkdirSync(path.dirname(path.join(outdir, name)), { recursive: true });
  fs.writeFileSync(path.join(outdir, name), text, { mode });
}

const { metafile, outputFiles } = await build({
  ...shared,
  absWorkingDir: root,
  entryPoints: { cli: 'src/cli/main.ts', action: 'src/action/main.ts', index: 'src/index.ts' },
  outdir: 'chunks',
  entryNames: '[name].[hash]',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  splitting: true,
  format: 'esm',
  write: false,
  metafile: true,
  plugins: [
    oneCoreChunk(['src/stages/api.ts', 'src/stages/plan.ts', 'src/stages/act.ts']),
    requireBuiltins,
    separateCloudSdks,
  ],
  alias: {
    debug: './scripts/bundle/debug.cjs',
    'string-width': './scripts/bundle/string-width.mjs',
    // Its main file is UMD, which cannot be bundled.
    'jsonc-parser': './node_modules/jsonc-parser/lib/esm/main.js',
    // This build of yaml is ESM, so the parts that we do not use are left out.
    yaml: './node_modules/yaml/browser/index.js',
    // Only for downloading artifacts, which we never do, and it needs a package that has no licence.
    'unzip-stream': './scripts/bundle/absent.mjs',
    // Bedrock's client is always given its credentials, and must never search for any.
    '@aws-sdk/credential-providers': './scripts/bundle/absent.mjs',
  },
});

fs.rmSync(outdir, { recursive: true, force: true });
// esbuild can split only ESM, and Node 20 can cache the compiled code only of CommonJS.
for (const file of outputFiles) {
  const { code } = await transform(file.text, {
    ...shared,
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__moduleUrl' },
  });
  const url = code.includes('__moduleUrl')
    ? 'const __moduleUrl=require("node:url").pathToFileURL(__filename).href;'
    : '';
  write(`chunks/${path.basename(file.path)}`, `"use strict";${url}${code}`);
}

const entry = (name) => outputFiles.map((file) => path.basename(file.path)).find((file) => file.startsWith(`${name}.`));
const launcher = fs.readFileSync(path.join(import.meta.dirname, 'bundle/launcher.cjs'), 'utf8');
write('cli.cjs', launcher.replace('ENTRY', entry('cli')), 0o755);
write('action.js', `import './chunks/${entry('action')}';\n`);
write('index.js', `export * from './chunks/${entry('index')}';\n`);
write('LICENSES.txt', licencesOf(root, Object.keys(metafile.inputs)));
if (!values['no-types']) writeTypes(root, path.join(outdir, 'types'));
