import { defineConfig } from "vitest/config";

// These tests need real editors, so `npm test` leaves them out. `.ci/editors` installs the editors and runs them.
export default defineConfig({
  test: {
    include: ["test/editors/*.editor.js"],
    testTimeout: 600_000,
    hookTimeout: 120_000,
    fileParallelism: false,
  },
});
