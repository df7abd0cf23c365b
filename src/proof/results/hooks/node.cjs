// Loaded by every Node process of a check, through NODE_OPTIONS. It watches for test runners, and for an early exit.
//
// The check's output must stay as it is, stack traces included. So the hooks wrap only functions that call no test.

const { EventEmitter } = require("node:events");
const { isCollecting, script, safely, stopCollectingInChildren, write } = require("./records.cjs");

/** The scripts that led to this process, one on each line. */
const STARTED_BY = "STEADYHAND_STARTED_BY";
const RUNNER = /\/(?:\.bin\/_?|node_modules\/)(mocha|jest|vitest|react-scripts)(?:$|\/|-cli\/)/;

/** Node's runner and Mocha report through event emitters, each of which calls `EventEmitter.init` when it is made. */
function watchEmitters() {
  const { init } = EventEmitter;
  const notice = safely((emitter) => {
    if (emitter.constructor.name === "TestsStream") require("./node-test.cjs").watch(emitter);
    else if ("grepTotal" in emitter) require("./mocha.cjs").watchRunner(emitter);
    else if ("addTest" in emitter && "filterOnly" in emitter) require("./mocha.cjs").begin();
  });
  EventEmitter.init = function (...args) {
    init.apply(this, args);
    notice(this);
  };
}

/** Records who called `process.exit(0)`, which ends by calling `reallyExit`. */
function watchExit(isTest) {
  const startedBy = (process.env[STARTED_BY] || "").split("\n").filter(Boolean);
  const flag = process.execArgv.findIndex((arg) => /^(?:-e|-p|--eval|--print)$/.test(arg));
  const code = flag < 0 ? undefined : process.execArgv[flag + 1];
  process.env[STARTED_BY] = [...startedBy, code ? "-e" : process.argv[1]].join("\n");
  const record = safely(() => write({ type: "exit", script: script(), code, isTest, startedBy, stack: callers() }));
  const { reallyExit } = process;
  process.reallyExit = (exitCode) => {
    if (!exitCode) record();
    return reallyExit.call(process, exitCode);
  };
}

/** The files on the stack, innermost first. The process is about to end, so nothing is put back. */
function callers() {
  Error.stackTraceLimit = 200;
  Error.prepareStackTrace = (_, frames) => frames.map((frame) => frame.getFileName() || "");
  return new Error().stack;
}

function start() {
  const runner = (RUNNER.exec(process.argv[1]) || [])[1];
  const isTestFile = Boolean(process.env.NODE_TEST_CONTEXT);
  watchEmitters();
  if (runner || !/\/node_modules\//.test(process.argv[1])) watchExit(isTestFile || Boolean(runner));
  if (runner === "jest" || runner === "react-scripts") require("./jest.cjs").watch();
  if (runner === "vitest") require("./vitest.cjs").watch();
  if (isTestFile) stopCollectingInChildren();
}

if (isCollecting()) safely(start)();
