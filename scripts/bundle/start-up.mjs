// esbuild plugins that shorten the time to a run's first model request.
import { isBuiltin } from 'node:module';
import path from 'node:path';

/**
 * esbuild makes a chunk for each set of entries that share code, and Node pays for each file that it loads.
 * Making every lazy entry import `core` first leaves all that those files need in one chunk.
 */
export const oneCoreChunk = (core) => ({
  name: 'one-core-chunk',
  setup(build) {
    const root = build.initialOptions.absWorkingDir;
    build.onResolve({ filter: /\.ts$/ }, ({ kind, path: file, resolveDir }) => {
      if (kind !== 'dynamic-import' && kind !== 'entry-point') return undefined;
      return { namespace: 'entry', path: path.relative(root, path.resolve(resolveDir, file)) };
    });
    build.onLoad({ namespace: 'entry', filter: /./ }, ({ path: file }) => ({
      resolveDir: root,
      contents: [...core.map((one) => `import './${one}';`), `export * from './${file}';`].join('\n'),
    }));
  },
});

/** Without this, esbuild would copy all the properties of `fs` once for each file that imports it. */
export const requireBuiltins = {
  name: 'require-builtins',
  setup(build) {
    build.onResolve({ filter: /^[a-z:_/]+$/ }, ({ kind, path: name, namespace }) => {
      if (kind !== 'import-statement' || !isBuiltin(name)) return undefined;
      return { namespace: namespace === 'builtin' ? 'required' : 'builtin', path: `node:${name.replace('node:', '')}` };
    });
    build.onLoad({ namespace: 'builtin', filter: /./ }, ({ path: name }) => ({
      contents: `export default require('${name}'); export * from '${name}';`,
    }));
    build.onLoad({ namespace: 'required', filter: /./ }, ({ path: name }) => ({
      contents: `module.exports = require('${name}');`,
    }));
  },
};
