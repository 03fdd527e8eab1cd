import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/build.ts',
    // Most tests start real processes, which are slow on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
