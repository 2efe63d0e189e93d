import { defineConfig } from 'vitest/config';

const createProject = (name, options) => ({
  test: { name, include: [`test/${name}/**/*.test.ts`], ...options },
});
const longTimeouts = { testTimeout: 600_000, hookTimeout: 300_000, expect: { poll: { timeout: 30_000 } } };
const editorOptions = {
  ...longTimeouts,
  globalSetup: 'test/editor/support/install.ts',
  fileParallelism: false,
};

export default defineConfig({
  test: {
    projects: [
      createProject('unit', { testTimeout: 180_000, isolate: false }),
      createProject('sdk', { ...longTimeouts, globalSetup: 'test/support/build.ts' }),
      createProject('editor', editorOptions),
      createProject('screenshots', editorOptions),
      createProject('bench', { ...editorOptions, include: ['test/bench/*.bench.ts'], testTimeout: 600_000 }),
    ],
  },
});
