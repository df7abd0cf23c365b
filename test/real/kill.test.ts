// The real agent programs, killed in the middle of a turn: first the adapter, and then steadyhand.

import { EventEmitter, once } from "node:events";
import { expect, test } from "vitest";
import { processTable } from "../../src/system/process-table.ts";
import { CONFINEMENT, isRunning, ONE_GOAL, world } from "../support/world.ts";
import type { Step } from "./model/script.ts";
import { startModel } from "./model/server.ts";
import { realAgent } from "./programs.ts";

const DONE: Step = { tool: "report", input: { status: "done", summary: "Wrote the greeting." } };

test.each(["claude", "codex"] as const)("%s finishes its goal, and what was killed asks no more", async (vendor) => {
  const events = new EventEmitter();
  // This answer comes only in the last turn. An agent that had survived would act on it, and ask again.
  const late = once(events, "last turn").then((): Step => ({ shell: "echo survivor >> hello.txt" }));
  const held = (): Promise<Step> => {
    events.emit("held");
    return late;
  };
  const steps: (() => Step | Promise<Step>)[] = [
    () => ({ shell: "echo first >> hello.txt" }),
    held,
    () => ({ shell: "echo second >> hello.txt" }),
    held,
    () => {
      events.emit("last turn");
      return { shell: "echo third >> hello.txt" };
    },
    () => DONE,
    () => ({ say: "Finished." }),
  ];
  const model = await startModel(() => steps[model.requests.length - 1]?.() ?? { say: "One too many." });
  const w = world({
    roles: { owner: vendor, reviewer: null },
    config: { agents: { [vendor]: realAgent(vendor, model) } },
  });
  const sessionProcesses = (): number[] => {
    const owners = new Set(processTable.withVariable("STEADYHAND_ROLE=owner"));
    return w.processes().filter((pid) => owners.has(pid));
  };

  const run = w.startRun(ONE_GOAL);
  await once(events, "held");
  const first = sessionProcesses();
  const childrenOf = ([parent]: number[]): number[] => first.filter((pid) => processTable.find(pid)?.parent === parent);
  const started = childrenOf([run.child.pid]);
  // Bubblewrap and its first process come before the adapter.
  const adapters = CONFINEMENT === "bubblewrap" ? childrenOf(childrenOf(started)) : started;
  expect(adapters).toHaveLength(1);
  expect(childrenOf(adapters), "the adapter runs the agent as a process of its own").not.toEqual([]);
  process.kill(adapters[0], "SIGKILL");

  await once(events, "held");
  expect(first.filter(isRunning)).toEqual([]);
  const second = sessionProcesses();
  run.child.kill("SIGKILL");
  await run.result;
  const resume = w.start(["resume", "--json"]);
  await late;
  expect(second.filter(isRunning)).toEqual([]);

  const { code, json, stderr } = await resume.result;
  expect(code, stderr).toBe(0);
  expect(w.git("show", `${json.branch}:hello.txt`)).toBe("first\nsecond\nthird");
  expect(model.requests).toHaveLength(steps.length);
  expect(w.processes()).toEqual([]);

  const log = await w.log();
  const ends = log.filter(({ kind }) => /^turn\.(failed|interrupted|ended)/.test(kind));
  expect(ends.map(({ kind }) => kind)).toEqual(["turn.failed", "turn.interrupted", "turn.ended"]);
  const sessions = log.filter(({ kind }) => kind === "session.opened").map(({ data }) => data);
  expect(sessions.map(({ resumed, mode }) => [resumed, mode])).toEqual(
    [false, false, true].map((is) => [is, sessions[0].mode]),
  );
  const [opening, last] = [model.requests[0], model.requests.at(-1)];
  expect(last).toMatchObject({
    model: opening.model,
    body: expect.stringContaining("You are the owner in a run of steadyhand"),
  });
});
