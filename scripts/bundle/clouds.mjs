import fs from 'node:fs';

/**
 * The clouds' SDKs use all of Anthropic's SDK. Sharing it would make a run on Anthropic's own API load all of it too,
 * at 7 to 20 ms a start, so they get a copy of their own.
 */
export const separateCloudSdks = {
  name: 'separate-cloud-sdks',
  setup(build) {
    build.onResolve(
      { filter: /^(@anthropic-ai\/sdk|\.)/ },
      async ({ path, importer, pluginData, kind, resolveDir }) => {
        if (pluginData !== 'copy' && !/@anthropic-ai\/\w+-sdk\//.test(importer)) return undefined;
        const found = await build.resolve(path, { kind, resolveDir });
        return found.path.includes('/@anthropic-ai/sdk/') ? { ...found, suffix: '?cloud' } : undefined;
      },
    );
    build.onLoad({ filter: /@anthropic-ai\/sdk\// }, ({ path, suffix }) =>
      suffix ? { contents: fs.readFileSync(path), pluginData: 'copy' } : undefined,
    );
  },
};
