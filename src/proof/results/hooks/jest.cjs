// Records the tests of Jest, as it adds each file's results to its totals.

const Module = require("node:module");
const { safely, stopCollectingInChildren, write } = require("./records.cjs");

const STATUSES = { passed: "passed", failed: "failed" };

/** Waits for Jest's core to be loaded, since only that knows which copy of `@jest/test-result` is in use. */
function watch() {
  if (process.argv.some((arg) => /^--list-?tests/i.test(arg))) return;
  const load = Module._load;
  Module._load = function (request, parent, ...rest) {
    if (request === "@jest/core") {
      Module._load = load;
      safely(() => watchTotals(Module.createRequire(Module._resolveFilename(request, parent))))();
    }
    return load.call(this, request, parent, ...rest);
  };
}

function watchTotals(requireFromCore) {
  const real = requireFromCore("@jest/test-result");
  stopCollectingInChildren();
  requireFromCore.cache[requireFromCore.resolve("@jest/test-result")].exports = {
    ...real,
    makeEmptyAggregatedTestResult() {
      const totals = real.makeEmptyAggregatedTestResult();
      write({ type: "begin", runner: "jest" });
      queueMicrotask(() => endIfComplete(totals)); // by then Jest has said how many files there are
      return totals;
    },
    addResult(totals, result) {
      real.addResult(totals, result);
      recordFile(result);
      endIfComplete(totals);
    },
  };
}

const endIfComplete = safely(({ testResults, numTotalTestSuites }) => {
  if (testResults.length === numTotalTestSuites) write({ type: "end" });
});

const recordFile = safely(({ testFilePath: file, testResults, testExecError, failureMessage }) => {
  if (testExecError) write({ type: "error", message: failureMessage || testExecError.message });
  for (const { ancestorTitles, title, status, failureMessages } of testResults) {
    const message = failureMessages.join("\n").replace(/\n\s+at .*(?:node:|\/node_modules\/|<anonymous>\)$).*/gm, "");
    write({ type: "test", names: [...ancestorTitles, title], file, status: STATUSES[status] ?? "skipped", message });
  }
});

module.exports = { watch };
