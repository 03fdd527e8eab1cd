import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

const ROOT = path.resolve(import.meta.dirname, '../..');
const BUILDS = path.join(ROOT, '.cache/builds');
const BUNDLED = ['src', 'scripts/bundle', 'scripts/bundle.mjs', 'package-lock.json'];
const COPIED = ['package.json', 'action.yml', 'policies', 'schemas', 'examples/demo', 'scripts/install-sandbox.sh'];
const KEEP_MS = 30 * 60_000;

function filesOf(name) {
  if (fs.statSync(path.join(ROOT, name)).isFile()) return [name];
  return fs.readdirSync(path.join(ROOT, name)).flatMap((child) => filesOf(`${name}/${child}`));
}

function digestOf(names) {
  const hash = createHash('sha256');
  for (const file of names.flatMap(filesOf)) hash.update(`${file}\0`).update(fs.readFileSync(path.join(ROOT, file)));
  return hash.digest('hex').slice(0, 12);
}

function build(folder) {
  const draft = `${folder}.${process.pid}`;
  const script = path.join(ROOT, 'scripts/bundle.mjs');
  execFileSync(process.execPath, [script, path.join(draft, 'dist'), '--no-types'], { stdio: 'inherit' });
  for (const name of COPIED) fs.cpSync(path.join(ROOT, name), path.join(draft, name), { recursive: true });
  // Another test run may have built the same source meanwhile.
  if (fs.existsSync(folder)) fs.rmSync(draft, { recursive: true });
  else fs.renameSync(draft, folder);
}

/** A recent build stays, because another test run may be using it. */
function removeOldBuilds() {
  for (const folder of fs.readdirSync(BUILDS).map((name) => path.join(BUILDS, name))) {
    if (Date.now() - fs.statSync(folder).mtimeMs > KEEP_MS) fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** Vitest's global setup: builds the package from the source as it stands, so that no test runs a stale dist/. */
export function setup(project) {
  function prepare() {
    const folder = path.join(BUILDS, digestOf([...BUNDLED, ...COPIED]));
    if (!fs.existsSync(folder)) build(folder);
    fs.utimesSync(folder, new Date(), new Date());
    removeOldBuilds();
    project.provide('package', folder);
  }
  prepare();
  project.onTestsRerun(prepare);
}
