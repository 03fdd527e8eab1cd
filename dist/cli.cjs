#!/usr/bin/env node
// Starts the command from dist/chunks/, and keeps V8's compiled code for the next start, as Node 22 can by itself.
// The cache lies in the package, so whoever could plant code in it could change the runner anyway.
const fs = require('node:fs');
const path = require('node:path');
const vm = require('node:vm');

// Each command runs other functions, and only those that ran are in a cache.
const command = /^-*([a-z]{1,10})$/.exec(process.argv[2] ?? '')?.[1] ?? 'other';
const cache = path.join(__dirname, '../.cache', process.version, command);
const modules = new Map();

function attempt(work) {
  try {
    return work();
  } catch {
    return undefined; // There is no cache yet, or the installation is read-only.
  }
}

/** A chunk's name holds a digest of its text, so a cache cannot outlive the code that it was made from. */
function load(name) {
  if (modules.has(name)) return modules.get(name).exports;
  const [filename, saved] = [path.join(__dirname, 'chunks', name), path.join(cache, name)];
  const source = `(function (module, exports, require, __filename, __dirname) {${fs.readFileSync(filename, 'utf8')}\n})`;
  const script = new vm.Script(source, { filename, cachedData: attempt(() => fs.readFileSync(saved)) });
  if (script.cachedDataRejected !== false) {
    // The folder is made now, so that the sandbox can make it read-only.
    attempt(() => fs.mkdirSync(cache, { recursive: true }));
    process.setMaxListeners(process.getMaxListeners() + 1).once('exit', () =>
      attempt(() => {
        fs.accessSync(cache, fs.constants.W_OK);
        fs.writeFileSync(`${saved}.${process.pid}`, script.createCachedData());
        fs.renameSync(`${saved}.${process.pid}`, saved);
      }),
    );
  }
  const module = { exports: {} };
  modules.set(name, module);
  const within = (id) => (id.startsWith('./') ? load(id.slice(2)) : require(id));
  script.runInThisContext()(module, module.exports, within, filename, path.dirname(filename));
  return module.exports;
}

load('cli.E5WE57UV.cjs');
