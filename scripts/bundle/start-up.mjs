// Two esbuild plugins that shorten the time to a run's first model request. Neither changes what the code does.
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

/** Importing one of Node's modules runs all its lazy getters, which for `http` loads the whole of `fetch`. */
export const requireBuiltins = {
  name: 'require-builtins',
  setup(build) {
    build.onResolve({ filter: /^[a-z:_/]+$/ }, ({ kind, path: name }) =>
      kind === 'import-statement' && isBuiltin(name)
        ? { namespace: 'builtin', path: name.replace('node:', '') }
        : undefined,
    );
    build.onLoad({ namespace: 'builtin', filter: /./ }, ({ path: name }) => ({
      contents: `module.exports = require('node:${name}');`,
    }));
  },
};
