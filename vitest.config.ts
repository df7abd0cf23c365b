import { defineConfig } from "vitest/config";

const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { name: "main", include: ["test/**/*.test.ts"], exclude: ["test/real/**"], ...timeouts } },
      { test: { name: "real", include: ["test/real/*.test.ts"], ...timeouts } },
    ],
  },
});
