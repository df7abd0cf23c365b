// Loads and runs the bundled tests in this process, with vitest's own `expect` and the little else of it that they use.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { inspect, types } from "node:util";
import { compileFunction } from "node:vm";
import { chai, expect } from "vitest";
import { LEFT_OUT } from "./parts.mjs";

export const FILES = JSON.parse(readFileSync("tests.json", "utf8"));

const require = createRequire(resolve("tests.cjs"));
const bundle = compileFunction(readFileSync("tests.cjs", "utf8"), ["module", "require"], { filename: "tests.cjs" });

// The same cases for every mutant, and no time spent on making a failing one smaller.
require("fast-check").configureGlobal({ seed: 1, endOnFailure: true });

let declared = [];
let groups = [];
let cleanUps = [];
let running;

chai.Assertion.addMethod("toMatchFileSnapshot", function (path) {
  this.toBe(readFileSync(resolve(dirname(running), path), "utf8"));
});

function withEach(declare) {
  const each = (cases) => (title, body) => {
    const spread = cases.every(Array.isArray);
    for (const given of cases) {
      const values = spread ? given : [given];
      const shown = inspect(values[0], { depth: 0, breakLength: Infinity, maxStringLength: 60 });
      declare(`${title} [${shown}]`, () => body(...values));
    }
  };
  const runIf = (condition) => (condition ? declare : withEach(() => {}));
  return Object.assign(declare, { each, runIf });
}

/** What each stubbed variable was before. */
const variables = new Map();

function setVariable(name, value) {
  if (value === undefined) delete process.env[name];
  else process.env[name] = value;
}

const vi = {
  stubEnv(name, value) {
    if (!variables.has(name)) variables.set(name, process.env[name]);
    setVariable(name, value);
  },
  unstubAllEnvs() {
    for (const [name, value] of variables) setVariable(name, value);
    variables.clear();
  },
  async waitFor(look, ms) {
    for (const end = Date.now() + ms; ; await setTimeout(10)) {
      try {
        return await look();
      } catch (error) {
        if (Date.now() > end) throw error;
      }
    }
  },
};

const vitest = {
  expect,
  vi,
  // Some tests import helpers for the built CLI, which none of them starts.
  inject: (name) => (name === "fixtures" ? {} : undefined),
  onTestFinished: (cleanUp) => cleanUps.unshift(cleanUp),
  test: withEach((title, ...rest) => {
    if (LEFT_OUT.some((words) => title.startsWith(words))) return;
    declared.push({ name: [...groups, title].join(" > "), body: rest.find((each) => typeof each === "function") });
  }),
  describe: withEach((title, body) => {
    groups.push(title);
    body();
    groups.pop();
  }),
};

/** The bundle takes what `require` gives for a package's default export, also where that is an ES module's namespace. */
function load(name) {
  if (name === "vitest") return vitest;
  const loaded = require(name);
  if (!types.isModuleNamespaceObject(loaded) || typeof loaded.default !== "function") return loaded;
  return Object.defineProperties(loaded.default.bind(), Object.getOwnPropertyDescriptors({ ...loaded }));
}

/** A new copy of every module. Returns the function that gives the tests of one of FILES, which it loads if need be. */
export function newSuite() {
  const module = {};
  bundle(module, load);
  const loaded = [];
  return (index) => {
    if (!loaded[index]) {
      [declared, groups] = [[], []];
      module.exports[index]();
      loaded[index] = declared.map((test, number) => ({ ...test, file: FILES[index].path, id: `${index}.${number}` }));
    }
    return loaded[index];
  };
}

/** Why the test fails, or null. */
export async function failureOf({ file, body }) {
  const failures = [];
  const attempt = async (step) => {
    try {
      await step();
    } catch (error) {
      failures.push(String(error));
    }
  };
  [running, cleanUps] = [file, []];
  await attempt(body);
  for (const cleanUp of cleanUps) await attempt(cleanUp);
  return failures[0] ?? null;
}
