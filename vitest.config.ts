import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const MATRIX = "test/crash/matrix.test.ts";
/** What `npm test` leaves to `npm run test:long`, so that it stays under five minutes on two cores. */
const LONG = [
  // A benchmark, a browser, faults, clocks and stand-ins for outside services.
  "test/{bench,crash,faults,macos,service,simulation,web}/**/*.test.ts",
  "test/{discord,limits,notify,persona}/!(split|capacity|schedule|times|rules*|written).test.ts",
  // Features around the loop, each test of which runs a plan or a server through the built command.
  "test/attached/{claims,takeovers}.test.ts",
  "test/cli/{bounds,cheats,keeping-going,open,parallel,prove,strength}.test.ts",
  "test/confine/{gateway,mistakes,modes,processes,proof,relay,toolchains}.test.ts",
  "test/delivery/{merge,pull-request}.test.ts",
  "test/harness/{crash,doctor,property}.test.ts",
  "test/http/{events,keys,sessions}.test.ts",
  "test/{repositories,teammate,terminal}/*.test.ts",
  "test/manual/{generated,package,readme}.test.ts",
  "test/steering/{away,say,terminal}.test.ts",
  "test/transfer/{clean,export}.test.ts",
];
/** These replace a module or change its state, which takes a process of their own. All other files share theirs, and what it has loaded. */
const MOCKING = [
  "test/store/mounts.test.ts",
  "test/harness/{installer,withheld}.test.ts",
  // A withheld token is a secret for the rest of its process. The first withholds one; the second lists them.
  "test/delivery/item-rules.test.ts",
  "test/system/secrets.test.ts",
];
const shared = { testTimeout: 120_000, hookTimeout: 120_000, globalSetup: "test/support/global-setup.ts" };

export default defineConfig({
  test: {
    // Most tests wait on other processes, so a small machine is kept busier than vitest would by default.
    maxWorkers: availableParallelism() + 1,
    projects: [
      {
        test: {
          name: "main",
          include: ["test/**/*.test.ts"],
          // Packages that a suite installs for itself, such as Stryker's, come with tests of their own.
          exclude: ["**/node_modules/**", "test/{real,runners,machines,forges}/**", ...LONG, ...MOCKING],
          ...shared,
          isolate: false,
        },
      },
      { test: { name: "mocking", include: MOCKING, ...shared } },
      { test: { name: "long", include: LONG, exclude: [MATRIX], ...shared } },
      { test: { name: "real", include: ["test/real/*.test.ts"], ...shared } },
      { test: { name: "runners", include: ["test/runners/*.test.ts"], ...shared } },
      { test: { name: "forges", include: ["test/forges/*.test.ts"], ...shared, testTimeout: 900_000 } },
      {
        test: {
          name: "postgres",
          include: ["test/machines/*.test.ts", "test/store/suite/*.test.ts"],
          ...shared,
          globalSetup: [shared.globalSetup, "test/machines/global-setup.ts"],
        },
      },
      {
        test: {
          name: "crash",
          include: [MATRIX],
          ...shared,
          testTimeout: 900_000,
          maxConcurrency: availableParallelism() + 1,
        },
      },
    ],
  },
});
