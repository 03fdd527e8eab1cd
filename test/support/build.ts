import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

const ROOT = path.resolve(import.meta.dirname, '../..');
const BUILDS = path.join(ROOT, '.cache/builds');
/** A bundle to test in place of a new one. */
const GIVEN = process.env.RUNNER_DIST;
const BUNDLED = GIVEN ? [GIVEN] : ['src', 'scripts/bundle', 'scripts/bundle.mjs', 'package-lock.json'];
const COPIED = ['package.json', 'action.yml', 'policies', 'schemas', 'examples/demo', 'scripts/install-sandbox.sh'];
const KEEP_MS = 30 * 60_000;

function filesOf(name) {
  if (fs.statSync(path.resolve(ROOT, name)).isFile()) return [name];
  return fs.readdirSync(path.resolve(ROOT, name)).flatMap((child) => filesOf(`${name}/${child}`));
}

function digestOf(names) {
  const hash = createHash('sha256');
  for (const file of names.flatMap(filesOf)) hash.update(`${file}\0`).update(fs.readFileSync(path.resolve(ROOT, file)));
  return hash.digest('hex').slice(0, 12);
}

function build(folder) {
  const draft = `${folder}.${process.pid}`;
  const script = path.join(ROOT, 'scripts/bundle.mjs');
  const dist = path.join(draft, 'dist');
  if (GIVEN) fs.cpSync(GIVEN, dist, { recursive: true });
  else execFileSync(process.execPath, [script, dist, '--no-types'], { stdio: 'inherit' });
  for (const name of COPIED) fs.cpSync(path.join(ROOT, name), path.join(draft, name), { recursive: true });
  try {
    fs.renameSync(draft, folder);
  } catch (error) {
    // Another test run has built the same source meanwhile.
    if (error.code !== 'ENOTEMPTY') throw error;
    fs.rmSync(draft, { recursive: true });
  }
}

/** A recent build stays, because another test run may be using it. */
function removeOldBuilds() {
  for (const folder of fs.readdirSync(BUILDS).map((name) => path.join(BUILDS, name))) {
    const age = Date.now() - fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs;
    if (age > KEEP_MS) fs.rmSync(folder, { recursive: true, force: true });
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
