import { defineConfig } from 'vitest/config';

// Generous limits: they catch a hang on a busy machine, and say nothing about speed.
const limits = { testTimeout: 180_000, hookTimeout: 180_000, expect: { poll: { timeout: 45_000 } } };

export default defineConfig({
  test: {
    // Tests spend much of their time waiting for git and for sockets.
    maxWorkers: '100%',
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/system/**', 'test/editors/**'],
          // Loading the service anew for each file would take a quarter of the time.
          isolate: false,
          ...limits,
        },
      },
      {
        test: {
          name: 'system',
          include: ['test/system/**/*.test.ts'],
          isolate: false,
          ...limits,
          testTimeout: 360_000,
        },
      },
      {
        test: {
          name: 'editors',
          include: ['test/editors/**/*.test.ts'],
          ...limits,
          testTimeout: 600_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
