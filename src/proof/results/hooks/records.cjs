// What the Node hooks share: how a record is written, and how a runner that a test starts is left out.

const { openSync, writeSync } = require("node:fs");
const { join, resolve } = require("node:path");

// Taken now, since a test may replace them.
const { stringify } = JSON;
const [, entry] = process.argv;
const cwd = process.cwd();

const OPTION = `--require=${join(__dirname, "node.cjs")}`;
const LONGEST_TEXT = 20000;
let descriptor;

/** Makes a function that never throws: a fault in a hook must not reach the check. */
function safely(action) {
  return (...args) => {
    try {
      action(...args);
    } catch (_error) {}
  };
}

/** Appends a line to this process's own file. Its form is in ../records.ts. */
const write = safely((record) => {
  descriptor = descriptor || openSync(join(__dirname, "../records", `${process.pid}-${process.hrtime()}`), "a");
  const cut = (_, value) => (typeof value === "string" ? value.slice(0, LONGEST_TEXT) : value);
  writeSync(descriptor, `${stringify(record, cut)}\n`);
});

/** False in a thread or worker of a runner, which may load the hooks though its environment no longer names them. */
function isCollecting() {
  return `${process.env.NODE_OPTIONS} ${process.env.MOCHA_OPTIONS}`.includes(__dirname);
}

/** Takes the hooks out of the environment, so that tests and what they start see it as it was. */
function stopCollectingInChildren() {
  removeEntry("NODE_OPTIONS", " ", OPTION);
  removeEntry("MOCHA_OPTIONS", " ", OPTION);
  removeEntry("PYTHONPATH", ":", join(__dirname, "python"));
}

function removeEntry(name, separator, ours) {
  if (!process.env[name]) return;
  const rest = process.env[name].split(separator).filter((one) => one !== ours);
  if (rest.length > 0) process.env[name] = rest.join(separator);
  else delete process.env[name];
}

/** The file that Node was started with, if any. */
function script() {
  try {
    return require.resolve(resolve(cwd, entry));
  } catch (_error) {
    return undefined;
  }
}

/** The error's own words come first, then the frames that are not Node's or a library's. */
function describe(error) {
  if (!error || typeof error.message !== "string") return String(error);
  const frames = String(error.stack)
    .split("\n")
    .filter((line) => /^\s+at .*\//.test(line) && !/node:|\/node_modules\//.test(line));
  return [`${error.name || "Error"}: ${error.message.trimEnd()}`, ...frames].join("\n");
}

module.exports = { cwd, describe, isCollecting, safely, script, stopCollectingInChildren, write };
