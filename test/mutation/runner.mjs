// Stryker's test runner for this project. No process starts and nothing is compiled for a mutant.

import { relative, resolve } from "node:path";
import { declareFactoryPlugin, PluginKind } from "@stryker-mutator/api/plugin";
import picomatch from "picomatch";
import { partOf } from "./parts.mjs";

/** The rewritten source reads from this which mutant is on, and counts in it which it has passed. */
const stryker = Object.assign(globalThis, { __stryker__: {} }).__stryker__;

const placeOf = (id) => id.split(".").map(Number);

class Runner {
  /** When each test last killed. A mutant mostly dies of the same test as the one before it. */
  #lastKill = new Map();
  #suite;
  #testsIn;

  capabilities() {
    return { reloadEnvironment: true };
  }

  async init() {
    this.#suite = await import("./suite.mjs"); // only a worker is in the sandbox
    this.#testsIn = this.#suite.newSuite();
  }

  async dryRun() {
    stryker.mutantCoverage = { static: {}, perTest: {} };
    const tests = [];
    for (const [index, file] of this.#suite.FILES.entries()) {
      for (const test of this.#testsIn(index)) {
        const started = performance.now();
        stryker.currentTestId = test.id;
        const failureMessage = await this.#suite.failureOf(test);
        stryker.currentTestId = undefined;
        const [name, fileName] = [`${test.name} (${placeOf(test.id)[1] + 1})`, resolve(file)];
        const status = failureMessage === null ? 0 : 1;
        tests.push({ id: test.id, name, fileName, timeSpentMs: performance.now() - started, status, failureMessage });
      }
    }
    return { status: "complete", tests, mutantCoverage: stryker.mutantCoverage };
  }

  /** A kill counts only if that test passes without the mutant: an earlier one may have left damage in a module. */
  async mutantRun(options) {
    for (let tries = 0; tries < 2; tries++) {
      const result = await this.#tryMutant(options);
      const [killer] = result.killedBy ?? [];
      if (!killer) return result;
      if ((await this.#suite.failureOf(this.#test(killer))) === null) {
        this.#lastKill.set(killer, performance.now());
        return result;
      }
      this.#testsIn = this.#suite.newSuite();
    }
    return { status: "error", errorMessage: "A test fails without the mutant too." };
  }

  #test(id) {
    const [file, number] = placeOf(id);
    return this.#testsIn(file)[number];
  }

  async #tryMutant({ activeMutant, testFilter, hitLimit, sandboxFileName }) {
    const inPart = picomatch(partOf(relative(".", sandboxFileName)).tests);
    const files = this.#suite.FILES.flatMap((file, index) => (inPart(file) ? [index] : []));
    const covering = testFilter?.filter((id) => files.includes(placeOf(id)[0])).map((id) => this.#test(id));
    Object.assign(stryker, { activeMutant: activeMutant.id, hitCount: 0, hitLimit });
    const killed = (killedBy, why, nrOfTests) =>
      stryker.hitCount > hitLimit
        ? { status: "timeout", reason: "Endless loop" }
        : { status: "killed", killedBy, failureMessage: why.slice(0, 200), nrOfTests };
    try {
      let tests;
      try {
        tests = covering ?? this.#loadedWithMutant(files);
      } catch (error) {
        return killed([], String(error), 0);
      }
      const lastKill = ({ id }) => this.#lastKill.get(id) ?? 0;
      for (const [index, test] of tests.toSorted((a, b) => lastKill(b) - lastKill(a)).entries()) {
        const why = await this.#suite.failureOf(test);
        if (why !== null) return killed([test.id], why, index + 1);
      }
      return { status: "survived", nrOfTests: tests.length };
    } finally {
      stryker.activeMutant = undefined;
    }
  }

  /** For code that runs as its module loads, of which no coverage is known. */
  #loadedWithMutant(files) {
    const testsIn = this.#suite.newSuite();
    return files.flatMap((index) => testsIn(index));
  }
}

export const strykerPlugins = [declareFactoryPlugin(PluginKind.TestRunner, "in-process", () => new Runner())];
