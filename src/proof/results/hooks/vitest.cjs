// Records the tests of Vitest, from what it tells its reporters.

const { dirname, join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { describe, safely, script, stopCollectingInChildren, write } = require("./records.cjs");

const STATUSES = { pass: "passed", fail: "failed" };

/** Vitest loads the same module as it starts, and reads its config before it reports anything. */
function watch() {
  stopCollectingInChildren();
  if (process.argv.slice(2, 3).some((command) => /^(?:bench|list|init)$/.test(command))) return;
  import(pathToFileURL(join(dirname(script()), "dist/node.js")).href).then(safely(watchReports), () => {});
}

function watchReports({ Vitest }) {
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
