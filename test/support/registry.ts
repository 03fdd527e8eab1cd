import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { serve } from '../sandbox/support.ts';
import { scratch } from './scratch.ts';

const CODE = { double: 'module.exports = (n) => n * 2;', half: 'module.exports = (n) => n / 2;' };

function pack(name) {
  const cwd = scratch({ 'package/package.json': { name, version: '1.0.0' }, 'package/index.js': CODE[name] });
  const tarball = execFileSync('tar', ['-cz', 'package'], { cwd });
  return { tarball, integrity: `sha512-${createHash('sha512').update(tarball).digest('base64')}` };
}

/** An npm registry on loopback with the packages `double` and `half`. With a `token`, `double` is private. */
export async function serveRegistry({ token } = {}) {
  const packages = Object.fromEntries(Object.keys(CODE).map((name) => [name, pack(name)]));
  const distOf = (name) => ({ tarball: `${registry.url}/${name}.tgz`, integrity: packages[name].integrity });
  const registry = await serve(({ url, headers }, response) => {
    const [, name, isTarball] = /^\/(double|half)(\.tgz)?$/.exec(url) ?? [];
    if (!name) return response.writeHead(404).end();
    if (token && name === 'double' && headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end();
    const versions = { '1.0.0': { name, version: '1.0.0', dist: distOf(name) } };
    response.end(
      isTarball ? packages[name].tarball : JSON.stringify({ name, 'dist-tags': { latest: '1.0.0' }, versions }),
    );
  });
  const dependencies = { double: '1.0.0' };
  const locked = { version: '1.0.0', resolved: distOf('double').tarball, integrity: distOf('double').integrity };
  /** A project whose test needs `double`. */
  const project = {
    'package.json': { scripts: { test: 'node test.js' }, dependencies },
    'package-lock.json': { lockfileVersion: 3, packages: { '': { dependencies }, 'node_modules/double': locked } },
    '.npmrc': `registry=${registry.url}\naudit=false\n${token ? `//${registry.host}/:_authToken=\${NPM_TOKEN}\n` : ''}`,
    '.gitignore': 'node_modules\n',
    'test.js': "require('node:assert').equal(require('double')(2), 4);\n",
  };
  return { ...registry, project };
}
