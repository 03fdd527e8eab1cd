import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/build.ts',
    // One more than there are cores, because a test that waits for a timer leaves its core idle.
    maxWorkers: availableParallelism() + 1,
    // Files share their worker's modules, which are then loaded and optimised once.
    isolate: false,
    unstubEnvs: true,
    restoreMocks: true,
    // The built package is loaded by Node itself, as a user's program would load it.
    server: { deps: { external: [/\/\.cache\/builds\//] } },
    // Most tests start real processes, which are slow on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
