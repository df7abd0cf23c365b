// Stryker's test runner for this project. No process starts and nothing is compiled for a mutant.

import { relative, resolve } from "node:path";
import { commonTokens, declareClassPlugin, declareFactoryPlugin, PluginKind } from "@stryker-mutator/api/plugin";
import { openJournal } from "./journal.mjs";
import { lastRun } from "./last-run.mjs";
import { SurvivorReporter } from "./report.mjs";

/** The rewritten source reads from this which mutant is on, and counts in it which it has passed. */
const stryker = Object.assign(globalThis, { __stryker__: {} }).__stryker__;

const placeOf = (id) => id.split(".").map(Number);
/** A mutant mostly dies of the same test as one of the last few. */
const RECENT_KILLERS = 4;

class Runner {
  /** Ids of the tests that killed last, the latest first. */
  #killers = [];
  /** How long each test took when it last passed. */
  #times = new Map();
  #suite;
  #testsIn;
  #report;
  #lastRunOf;
  #journal;

  constructor({ incrementalFile }) {
    this.#report = incrementalFile;
  }

  capabilities() {
    return { reloadEnvironment: true };
  }

  async init() {
    this.#suite = await import("./suite.mjs"); // only a worker is in the sandbox
    this.#testsIn = this.#suite.newSuite();
    this.#lastRunOf = lastRun(this.#report);
    this.#journal = openJournal(this.#report);
  }

  async dryRun() {
    stryker.mutantCoverage = { static: {}, perTest: {} };
    const tests = [];
    for (const [index, { path }] of this.#suite.FILES.entries()) {
      for (const test of this.#testsIn(index)) {
        stryker.currentTestId = test.id;
        const failureMessage = await this.#failureOf(test);
        stryker.currentTestId = undefined;
        const [name, fileName] = [`${test.name} (${placeOf(test.id)[1] + 1})`, resolve(path)];
        const status = failureMessage === null ? 0 : 1;
        tests.push({ id: test.id, name, fileName, timeSpentMs: this.#times.get(test.id) ?? 0, status, failureMessage });
      }
    }
    const { mutantCoverage } = stryker;
    stryker.mutantCoverage = { static: {}, perTest: {} };
    return { status: "complete", tests, mutantCoverage };
  }

  async mutantRun(options) {
    const { id } = options.activeMutant;
    const known = this.#journal.resultOf(id);
    const result = known ?? (await this.#judge(options));
    if (!known && result.status !== "error") this.#journal.add(id, result);
    return result;
  }

  /** A kill counts only if that test passes without the mutant: an earlier one may have left damage in a module. */
  async #judge(options) {
    for (let tries = 0; tries < 2; tries++) {
      const result = await this.#tryMutant(options);
      const [killer] = result.killedBy ?? [];
      if (!killer) return result;
      if ((await this.#failureOf(this.#test(killer))) === null) {
        this.#killers = [killer, ...this.#killers.filter((id) => id !== killer)].slice(0, RECENT_KILLERS);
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

  async #failureOf(test) {
    const started = performance.now();
    const why = await this.#suite.failureOf(test);
    if (why === null) this.#times.set(test.id, performance.now() - started);
    return why;
  }

  async #tryMutant({ activeMutant, testFilter, hitLimit, sandboxFileName }) {
    const source = relative(".", sandboxFileName);
    const earlier = this.#lastRunOf(source, activeMutant);
    if (earlier.timeout) return earlier.timeout;
    const covering = testFilter?.map((id) => this.#test(id)).filter(({ file }) => !earlier.survived(file));
    Object.assign(stryker, { activeMutant: activeMutant.id, hitCount: 0, hitLimit });
    const killed = (killedBy, why, nrOfTests) =>
      stryker.hitCount > hitLimit
        ? { status: "timeout", reason: "Endless loop" }
        : { status: "killed", killedBy, failureMessage: why.slice(0, 200), nrOfTests };
    let count = 0;
    try {
      for (const test of covering ? this.#likeliestFirst(covering, earlier) : this.#loadedWithMutant(source, earlier)) {
        count++;
        const why = await this.#failureOf(test);
        if (why !== null) return killed([test.id], why, count);
      }
      return { status: "survived", nrOfTests: count };
    } catch (error) {
      return killed([], String(error), count); // a module does not load with it
    } finally {
      stryker.activeMutant = undefined;
    }
  }

  /** What killed this mutant in the last run, then what killed the last mutants, and then the quickest. */
  #likeliestFirst(tests, earlier) {
    const rank = ({ id, file, name }) => {
      if (earlier.killers.some((test) => test.file === file && test.name === name)) return -RECENT_KILLERS - 1;
      return this.#killers.includes(id) ? this.#killers.indexOf(id) - RECENT_KILLERS : (this.#times.get(id) ?? 0);
    };
    return tests.toSorted((a, b) => rank(a) - rank(b));
  }

  /** For code that runs as its module loads, of which no coverage is known: the tests of each file that imports it. */
  *#loadedWithMutant(source, earlier) {
    const { FILES } = this.#suite;
    const files = FILES.flatMap(({ path, imports }, index) =>
      imports.includes(source) && !earlier.survived(path) ? [index] : [],
    );
    const known = earlier.killers.map(({ file }) => FILES.findIndex(({ path }) => path === file));
    const recent = this.#killers.map((id) => placeOf(id)[0]);
    const likely = new Set([...known, ...recent].filter((index) => files.includes(index)));
    const testsIn = this.#suite.newSuite();
    for (const index of likely) yield* this.#likeliestFirst(testsIn(index), earlier);
    const others = files.flatMap((index) => (likely.has(index) ? [] : testsIn(index)));
    yield* this.#likeliestFirst(others, earlier);
  }
}

const createRunner = Object.assign((options) => new Runner(options), { inject: [commonTokens.options] });

export const strykerPlugins = [
  declareFactoryPlugin(PluginKind.TestRunner, "in-process", createRunner),
  declareClassPlugin(PluginKind.Reporter, "survivors", SurvivorReporter),
];
