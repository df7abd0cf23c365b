// Records the tests of Mocha, from its runner's events.

const { describe, safely, stopCollectingInChildren, write } = require("./records.cjs");

let state = "idle";

/** Called for each suite. The first is the root, which Mocha makes before it loads any test file. */
function begin() {
  if (state !== "idle") return;
  state = "loading";
  stopCollectingInChildren();
  write({ type: "begin", runner: "mocha" });
}

function watchRunner(runner) {
  if (state === "running") return; // a test has started Mocha itself
  begin();
  state = "running";
  const on = (event, listener) => runner.on(event, safely(listener));
  const record = (test, status, message) =>
    write({ type: "test", names: test.titlePath(), file: test.file, status, message });
  on("pass", (test) => record(test, "passed"));
  on("pending", (test) => record(test, "skipped"));
  on("fail", (test, error) => {
    if (test.type === "test") record(test, "failed", describe(error));
    else write({ type: "error", message: describe(error) });
  });
  on("end", () => {
    state = "ended";
    write({ type: "end" });
  });
}

module.exports = { begin, watchRunner };
