// Records the tests of Vitest, from what it tells its reporters.

const { readFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { describe, safely, script, stopCollectingInChildren, write } = require("./records.cjs");

const STATUSES = { pass: "passed", fail: "failed" };

/** Vitest loads the same module as it starts, and reads its config before it reports anything. */
function watch() {
  stopCollectingInChildren();
  if (process.argv.slice(2, 3).some((command) => /^(?:bench|list|init)$/.test(command))) return;
  const entry = join(dirname(script()), "dist/node.js");
  // Vitest 3 does not export its class from there, but imports it from one of its chunks.
  const [, chunk] = /^import \{.* as Vitest\b.* from '(.+)'/m.exec(readFileSync(entry, "utf8")) || [];
  import(pathToFileURL(chunk ? join(dirname(entry), chunk) : entry).href).then(safely(watchReports), () => {});
}

function watchReports(exported) {
  const Vitest = Object.values(exported).find((value) => typeof value === "function" && value.name === "Vitest");
  const { report } = Vitest.prototype;
  const notice = safely((vitest, event) => {
    if (event === "onTestRunStart") write({ type: "begin", runner: "vitest" });
    if (event !== "onTestRunEnd") return;
    for (const file of vitest.state.getFiles()) record(file, [], file.filepath);
    for (const error of vitest.state.getUnhandledErrors()) write({ type: "error", message: describe(error) });
    write({ type: "end" });
  });
  Vitest.prototype.report = function (event, ...args) {
    notice(this, event);
    return report.call(this, event, ...args);
  };
}

/** A task is a file, a suite or a test. */
function record({ tasks, result }, names, file) {
  const message = result?.errors?.map(describe).join("\n");
  if (!tasks) return write({ type: "test", names, file, status: STATUSES[result?.state] ?? "skipped", message });
  if (message) write({ type: "error", message });
  for (const task of tasks) record(task, [...names, task.name], file);
}

module.exports = { watch };
