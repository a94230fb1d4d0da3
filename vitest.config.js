import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Most tests wait on other processes, so two cores have room for three files at once.
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: 'quick',
          include: ['test/**/*.test.ts'],
          exclude: ['**/*.slow.test.ts', '**/node_modules/**'],
          testTimeout: 60_000,
        },
      },
      { test: { name: 'slow', include: ['test/**/*.slow.test.ts'], testTimeout: 240_000, hookTimeout: 120_000 } },
    ],
  },
});
