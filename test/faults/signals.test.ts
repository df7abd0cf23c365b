import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { until, world } from "../support/world.ts";

test("a worker winds down on SIGTERM, also while a file is being replaced", async () => {
  // On SIGWINCH, which a worker ignores, it does what the library that replaces files does for the length of each write.
  const library = createRequire(createRequire(import.meta.url).resolve("write-file-atomic")).resolve("signal-exit");
  const preload = `import { onExit } from ${JSON.stringify(`file://${library}`)};
    process.on("SIGWINCH", () => onExit(() => {}) && console.log("Writing."));`;
  const worker = world().start(["worker"], {
    node: ["--import", `data:text/javascript,${encodeURIComponent(preload)}`],
  });
  await until(() => worker.seen.stdout.includes("Standing by"));
  worker.child.kill("SIGWINCH");
  await until(() => worker.seen.stdout.includes("Writing."));
  worker.child.kill("SIGTERM");

  expect(await worker.result).toMatchObject({ code: 0, signal: null });
});
