import { defineConfig } from 'vitest/config';

const SLOW = 'test/**/*.slow.test.ts';
/** What stands between an agent and the branch, or the machine. */
const GUARDS = [
  'test/{engine,project,sandbox,steps,worker}/**/*.slow.test.ts',
  'test/runners/*.slow.test.ts',
  'test/runners/false-proofs/*.slow.test.ts',
];
const patient = { testTimeout: 360_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    // Most tests wait on other processes, so two cores have room for three files at once.
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: 'quick',
          include: ['test/**/*.test.ts'],
          exclude: [SLOW, '**/node_modules/**'],
          testTimeout: 60_000,
        },
      },
      { test: { name: 'guards', include: GUARDS, ...patient } },
      { test: { name: 'features', include: [SLOW], exclude: [...GUARDS, '**/node_modules/**'], ...patient } },
    ],
  },
});
