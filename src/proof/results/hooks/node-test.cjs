// Records the tests of node:test. Each test file's process records its own, and `node --test` what became of each file.

const { resolve } = require("node:path");
const { cwd, describe, safely, script, stopCollectingInChildren, write } = require("./records.cjs");

const IN_ONE_PROCESS = /test-isolation[= ]none/.test(`${process.execArgv.join(" ")} ${process.env.NODE_OPTIONS}`);
let watching = false;

/** Node reports a whole file as a test that is named after it. */
const isFile = ({ name, nesting, file, line }) => nesting === 0 && line === 1 && resolve(cwd, name) === file;

function watch(stream) {
  if (watching) return; // a test has called `run()`
  watching = true;
  const on = (event, listener) => stream.on(event, safely(listener));
  const ownFile = IN_ONE_PROCESS ? undefined : script();
  const names = [];
  const errorOutput = new Map();
  let startsProcesses;
  let lastFailure;

  function finish(data, failed) {
    const { name, nesting, file, skip, todo, details } = data;
    const { error } = details;
    if (failed && error.failureType !== "subtestsFailed") lastFailure = describe(error.cause ?? error);
    const message = failed ? lastFailure : undefined;
    if (isFile(data) && (startsProcesses || IN_ONE_PROCESS)) {
      write({ type: "file", file, failure: failed ? (errorOutput.get(file) ?? message) : undefined });
    } else if (startsProcesses) {
      return;
    } else if (details.type !== "suite") {
      const status = skip || todo || skip === "" || todo === "" ? "skipped" : failed ? "failed" : "passed";
      write({ type: "test", names: [...names.slice(0, nesting), name], file: ownFile ?? file, status, message });
    } else if (failed) {
      write({ type: "error", message });
    }
  }

  write({ type: "begin", runner: "node:test", file: ownFile });
  on("test:enqueue", (data) => {
    if (startsProcesses !== undefined) return;
    startsProcesses = isFile(data) && !IN_ONE_PROCESS;
    if (!startsProcesses) stopCollectingInChildren();
  });
  on("test:start", ({ name, nesting }) => names.splice(nesting, names.length, name));
  on("test:stderr", ({ file, message }) => {
    const path = resolve(cwd, file);
    errorOutput.set(path, ((errorOutput.get(path) ?? "") + message).slice(-20000));
  });
  on("test:pass", (data) => finish(data, false));
  on("test:fail", (data) => finish(data, true));
  on("test:plan", ({ nesting }) => {
    if (nesting === 0) write({ type: "end" });
  });
  recordWhetherIdle(on);
}

/** A test file may end its own process once every test is over, as with `after(() => process.exit())`. */
function recordWhetherIdle(on) {
  let unfinished = 0;
  const count = (change) => () => {
    const wasIdle = unfinished === 0;
    unfinished += change;
    if (wasIdle || unfinished === 0) write({ type: "idle", idle: unfinished === 0 });
  };
  on("test:enqueue", count(1));
  on("test:pass", count(-1));
  on("test:fail", count(-1));
}

module.exports = { watch };
