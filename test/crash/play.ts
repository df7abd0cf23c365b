// Plays a scenario through the built CLI, kills it at the points asked for, resumes it, and checks the promises.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { processTable } from "../../src/system/process-table.ts";
import { CONFINEMENT, isRunning, world } from "../support/world.ts";
import type { Scenario } from "./scenarios.ts";

type World = ReturnType<typeof world>;
type Finished = (cleanUp: () => Promise<void>) => void;

export const PRELOAD = ["--import", new URL("preload.mjs", import.meta.url).href];

/** Every kill may spend a turn. No failure is allowed, and no lease runs out, so no recovery can be waiting for one. */
const LIMITS = { turns: 1000, failures: 1, leaseSeconds: 86_400 };

/** Each turn leaves a process behind, and says something for the transcript. */
function withStray(script: Scenario["owner"]): string {
  return `async (t) => {
    t.begin = () => {
      t.sh("nohup sleep 600 > /dev/null 2>&1 &");
      return t.update({ sessionUpdate: "agent_thought_chunk", content: { type: "text", text: "Thinking." } });
    };
    await ({ ${script} }).${script.name}(t);
  }`;
}

class Play {
  readonly passed = new Set<string>();
  readonly killed: string[] = [];
  readonly #w: World;
  readonly #targets: Set<string>;
  #lives = 0;

  constructor(w: World, targets: Iterable<string>) {
    this.#w = w;
    this.#targets = new Set(targets);
  }

  /** Relays too, which inherit little else. */
  processes(): number[] {
    return [`STEADYHAND_HOME=${this.#w.home}`, `STEADYHAND_TOOLS=${this.#w.home}/`]
      .flatMap((variable) => processTable.withVariable(variable))
      .filter(isRunning);
  }

  /** Runs one process until it is killed, or exits with `exit`. */
  async live(args: string[], input = "", exit: unknown = 0): Promise<{ points: string[]; killed: boolean }> {
    const name = `life-${++this.#lives}`;
    const env = { CRASH_TRACE: join(this.#w.control, name), CRASH_TARGETS: join(this.#w.control, `${name}.json`) };
    writeFileSync(env.CRASH_TARGETS, JSON.stringify([...this.#targets]));
    const { code, signal, stdout, stderr } = await this.#w.start(args, { input, env, node: PRELOAD }).result;
    const trace = this.#w.lines(name).map((line) => JSON.parse(line));
    for (const { point } of trace) this.passed.add(point);
    const points = trace.map(({ point }) => point);
    const kill = trace.find(({ kills }) => kills)?.point;
    const ending = kill ? { code: null, signal: "SIGKILL" } : { code: exit, signal: null };
    expect({ code, signal }, `${args[0]}: ${stdout}${stderr}`).toEqual(ending);
    if (kill) this.killed.push(kill);
    this.#targets.delete(kill);
    return { points, killed: kill !== undefined };
  }

  /** With no brief, the plan is there already. */
  async drive(brief: string | null, exit = 0): Promise<void> {
    for (let made = brief === null; ; ) {
      const left = this.processes().map((pid) => processTable.find(pid));
      const { points, killed } = await (made ? this.live(["resume"], "", exit) : this.live(["run", "-"], brief, exit));
      made ||= points.some((point) => point.startsWith("after commit plan.created"));
      if (points.some((point) => point.includes("lease.takeover"))) {
        const marked = new Set(processTable.withVariable("STEADYHAND_MARK_"));
        const strays = left.filter(
          (one) => marked.has(one?.pid) && processTable.find(one.pid)?.started === one.started,
        );
        expect(strays, "processes that outlived a recovery").toEqual([]);
      }
      if (!killed) return;
    }
  }
}

/** One plan, killed at each of `targets` that it comes to. */
export async function play(scenario: Scenario, targets: Iterable<string>, finished: Finished): Promise<Play> {
  const [owner, reviewer] = [scenario.owner, scenario.reviewer].map(withStray);
  const w = world({ files: scenario.base, limits: LIMITS, owner, reviewer, finished });
  const played = new Play(w, targets);
  const cli = async (...args: string[]): Promise<void> => {
    while ((await played.live(args)).killed);
  };
  try {
    await Promise.all([played.drive(scenario.brief, scenario.whenAsked ? 3 : 0), scenario.user?.(w, cli)]);
    if (scenario.whenAsked) {
      await scenario.whenAsked(w, (args, exit) => played.live(args, "", exit).then(({ killed }) => killed));
      await played.drive(null);
    }
    expect(played.processes(), "stray processes").toEqual([]);
    await expectWhole(w, scenario);
  } catch (error) {
    error.message += `\nKilled at:\n${played.killed.join("\n")}`;
    throw error;
  }
  return played;
}

async function expectWhole(w: World, { files, probes, subjects = ["Two", "One"], ledger }: Scenario): Promise<void> {
  const branch = "steadyhand/crash";
  const changed = w.git("diff", "--name-only", "main", branch).split("\n");
  expect(Object.fromEntries(changed.map((path) => [path, w.git("show", `${branch}:${path}`)]))).toEqual(files);
  expect(w.git("log", "--first-parent", "--format=%s", `main..${branch}`).split("\n")).toEqual(subjects);
  expect(w.git("for-each-ref", "--format=%(refname:short)")).toBe(`main\n${branch}`);
  expect(w.git("status", "--porcelain")).toBe("");
  w.git("fsck", "--connectivity-only");

  const { goals, confinement } = await w.status();
  expect(confinement).toBe(CONFINEMENT);
  expect(goals.slice(0, 2).map(({ strength }) => strength)).toEqual(["shown", "shown"]);
  expect(goals[1].probing?.run).toBe(probes);

  const log = await w.log();
  const count = (kind: string): number => log.filter((entry) => entry.kind === kind).length;
  const counts = ledger(log);
  expect(Object.fromEntries(Object.keys(counts).map((kind) => [kind, count(kind)]))).toEqual(counts);
  expect(count("turn.failed") + count("checks.failed")).toBe(0);
  expect(w.turns().length, "prompts that no turn in the ledger accounts for").toBeLessThanOrEqual(
    count("turn.started"),
  );
  expect(new Set(log.map(({ revision }) => revision)).size).toBe(log.at(-1).revision);
}

export async function pointsOf(scenario: Scenario, finished: Finished): Promise<string[]> {
  return [...(await play(scenario, [], finished)).passed].filter(scenario.covers);
}

/** A recovery takes some points' place, so those get another plan. Fails unless each point has had its kill. */
export async function killAtEach(scenario: Scenario, points: string[], finished: Finished): Promise<void> {
  let left = points;
  while (left.length > 0) {
    const { killed } = await play(scenario, left, finished);
    if (killed.length === 0) break;
    left = left.filter((point) => !killed.includes(point));
  }
  expect(left, "points that were never reached").toEqual([]);
}
