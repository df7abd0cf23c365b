// What an apply decides, from what it is told.

import { describe, expect, test } from "vitest";
import { afterRound, combineAnswers, conclude, retrySeconds, targetStatusOf } from "../../src/persona/rules/apply.ts";
import {
  judgeClearing,
  needsRestart,
  planRefresh,
  refreshAnswer,
  UNKNOWN_PROMPT,
} from "../../src/persona/rules/hermes.ts";
import {
  activeWorkQuestion,
  activityOf,
  gatewayBusy,
  t3Busy,
  t3CountArguments,
  t3Program,
  unitTime,
} from "../../src/persona/rules/services.ts";

const says = (state, target = "hermes") => ({ target, state, reason: `${target} is ${state}.` });

describe("an apply", () => {
  test.each([
    [["applied", "failed", "waiting"], "failed"],
    [["applied", "waiting", "in_place"], "waiting"],
    [["in_place", "applied"], "applied"],
    [["in_place"], "in_place"],
  ])("with %j is %s", (states, state) => {
    const targets = states.map((one) => says(one));
    expect(conclude("h", targets, null)).toEqual({ state, reason: null, hash: "h", targets });
    expect(combineAnswers([null, ...targets])).toEqual({
      state,
      reason: targets.map(({ reason }) => reason).join(" "),
    });
  });

  test("with nothing to do is in place", () => {
    expect(combineAnswers([null])).toEqual({ state: "in_place", reason: "It is up to date." });
  });

  test("calls nothing settled for a persona that may have changed", () => {
    const doubted = { target: "hermes", state: "waiting", reason: "Changed." };
    expect(conclude("h", [says("applied"), says("in_place"), says("waiting")], "Changed.")).toEqual({
      state: "waiting",
      reason: "Changed.",
      hash: "h",
      targets: [doubted, doubted, says("waiting")],
    });
    expect(conclude("h", [says("failed")], "Changed.").state).toBe("failed");
  });

  test("owns up to what an earlier round did, and hides nothing that a later one found", () => {
    const earlier = [says("applied", "t3"), says("waiting"), says("applied", "harnesses")];
    const latest = [says("in_place"), says("in_place", "t3"), says("failed", "harnesses")];
    expect(afterRound(earlier, latest)).toEqual([says("in_place"), says("applied", "t3"), says("failed", "harnesses")]);
  });

  test("is remembered only for a target that it left outdated", () => {
    const last = [says("failed", "t3"), says("waiting"), says("applied", "harnesses")];
    expect(targetStatusOf("hermes", [], last)).toEqual({
      target: "hermes",
      state: "in_place",
      reason: null,
      last: null,
    });
    expect(targetStatusOf("hermes", ["A.", "B."], last)).toEqual({
      target: "hermes",
      state: "outdated",
      reason: "A. B.",
      last: { state: "waiting", reason: "hermes is waiting." },
    });
    expect(targetStatusOf("harnesses", ["A."], last).last).toBeNull();
  });

  test("is tried again ever more slowly", () => {
    expect([1, 3, 6, 2000].map((tries) => retrySeconds("waiting", tries))).toEqual([2, 8, 60, 60]);
    expect([1, 6, 10].map((tries) => retrySeconds("failed", tries))).toEqual([2, 64, 900]);
  });
});

describe("a refresh", () => {
  const old = (id) => ({ id, prompt: "old" });

  test("takes what was never tried first, then what still has its earlier prompt", () => {
    const tried = new Map(["back", "rebuilt"].map((id) => [id, "old"]));
    expect(planRefresh([old("back"), { id: "rebuilt", prompt: "new" }, old("fresh")], tried)).toEqual({
      batch: [old("fresh"), old("back")],
      faults: [],
    });
  });

  test("passes only safe ids", () => {
    const safe = ["20261025_004220_Ab", "agent:main@x+y.z-1", "x".repeat(200)];
    const unsafe = ["", "-x", "a b", "a\n", "a/b", "a\0", "x".repeat(201)];
    const { batch, faults } = planRefresh([...unsafe, ...safe].map(old), new Map());
    expect(batch).toEqual(safe.map(old));
    expect(faults).toEqual(unsafe.map((id) => expect.stringContaining(`${JSON.stringify(id.slice(0, 60))} is unsafe`)));
  });

  test.each([
    [500, []],
    [501, [expect.stringContaining("clears 500 conversations, which leaves 1 for the next")]],
  ])("of %i conversations takes 500", (length, expected) => {
    const stored = Array.from({ length }, (_, n) => old(`c${n}`));
    expect(planRefresh(stored, new Map())).toEqual({ batch: stored.slice(0, 500), faults: expected });
  });

  const unknown = { id: "a", prompt: UNKNOWN_PROMPT };
  test.each([
    [old("a"), [], "exit 1", null, "old"],
    [old("a"), [{ id: "a", prompt: "new" }], "exit 1", null, "old"],
    [old("a"), [old("a")], null, "hermes left the prompt of a as it was", "old"],
    [old("a"), [old("a")], "exit 1", "exit 1", "old"],
    [old("a"), null, null, null, "old"],
    [old("a"), null, "exit 1", "exit 1", "old"],
    [unknown, [unknown], null, null, "cleared"],
    [unknown, [unknown], "exit 1", "exit 1", UNKNOWN_PROMPT],
  ])(
    "of %j, with %j stored afterwards and the failure %j, has the fault %j",
    (before, after, failure, fault, tried) => {
      expect(judgeClearing(before, after, failure)).toEqual({ fault, tried });
    },
  );

  test("is complete only without a fault, and names the first three", () => {
    expect(refreshAnswer(2, [])).toEqual({ state: "applied", reason: "Stored prompts cleared: 2." });
    expect(refreshAnswer(0, []).reason).toBe("No old prompt is stored.");
    const reason = "Stored prompts cleared: 0. The refresh is incomplete: a; b; c";
    expect(refreshAnswer(0, [..."abc"])).toEqual({ state: "failed", reason: `${reason}.` });
    expect(refreshAnswer(0, [..."abcde"]).reason).toBe(`${reason}; and 2 more.`);
  });
});

describe("the gateway", () => {
  test.each([
    [{}, "none", false],
    [{}, "incomplete", false],
    [{}, "complete", true],
    [{ needsReload: true }, "none", true],
    [{ changedAt: [99, 100] }, "none", true],
    [{ changedAt: [200] }, "incomplete", true],
    [{ changedAt: [201] }, "none", false],
  ])("with %j and the refresh %s needs a restart: %s", (facts, refresh, needed) => {
    expect(needsRestart({ startedAt: 100, needsReload: false, changedAt: [99], now: 200, ...facts }, refresh)).toBe(
      needed,
    );
  });

  test("is idle only when it says so, to this question", () => {
    expect(activeWorkQuestion("q")).toBe('{"protocol":1,"verb":"active-work","id":"q"}\n');
    const idle = { active_work: [], active_agents: 0 };
    const busy = (more, result) =>
      gatewayBusy(JSON.stringify({ ok: true, id: "q", result: { ...idle, ...result }, ...more }), "q");
    expect(busy()).toBeNull();
    expect([busy({}, { active_work: [1] }), busy({}, { active_agents: 1 })]).toEqual(Array(2).fill("it is at work"));
    expect([
      ...[{ ok: false }, { ok: 1 }, { id: "other" }, { result: null }].map((more) => busy(more)),
      ...[{ active_work: "" }, { active_agents: "0" }].map((result) => busy({}, result)),
      ...["", "null", "{"].map((line) => gatewayBusy(line, "q")),
    ]).toEqual(Array(9).fill("it does not say whether it is idle"));
  });
});

describe("systemd's words", () => {
  test("for a state", () => {
    const states = ["active", "inactive", "failed", "activating", "deactivating", ""];
    expect(states.map(activityOf)).toEqual(["running", "stopped", "stopped", "changing", "changing", "changing"]);
  });

  test("for a time", () => {
    expect(unitTime("Sun 2026-10-25 00:42:20.238500 UTC")).toBe(Date.UTC(2026, 9, 25, 0, 42, 20) + 238.5);
    const unread = ["", "n/a", "Sun 2026-10-25 00:42:20 UTC", "Sun 2026-10-25 02:42:20.238500 CEST"];
    expect(unread.map(unitTime)).toEqual([null, null, null, null]);
  });
});

describe("T3 Code", () => {
  const shown = (path, argv, environment = "") => ({
    execStart: `{ path=${path} ; argv[]=${argv} ; ignore_errors=no ; start_time=[n/a] ; pid=0 }`,
    environment,
  });

  test.each([
    ["/bin/t3", "/bin/t3 serve --base-dir /d", [], ["/d"]],
    ["/bin/t3", "t3 --port 1 --base-dir=/d", [], ["/d"]],
    ["/my bin/t3", "/my bin/t3 --base-dir /my d serve", [], ["/my d serve", "/my d", "/my"]],
    ["/bin/node", "/bin/node /t3.mjs --base-dir /d", ["/t3.mjs"], ["/d"]],
    ["/bin/node", "node /my-t3.mjs --port 1 --base-dir /d", ["/my-t3.mjs"], ["/d"]],
    ["/bin/npx", "/bin/npx -y t3 start --base-dir /d", ["-y", "t3"], ["/d"]],
  ])("is asked through %s, as its unit has it: %s", (command, argv, args, baseDirs) => {
    expect(t3Program(shown(command, argv))).toEqual({ command, args, baseDirs });
  });

  test.each([
    ["T3CODE_HOME=/d T3_BOOT_SERVICE_UNIT=t3code.service", "", "/d"],
    [String.raw`"A=b T3CODE_HOME=/no" "T3CODE_HOME=/my \"d\" \$x" OLD_T3CODE_HOME=/no`, "", '/my "d" $x'],
    ["T3CODE_HOME=/no", " --base-dir /d", "/d"],
  ])("has its folder from the variables %s", (environment, more, folder) => {
    const unit = shown("/v/t3", `/v/t3 __service-launcher${more}`, environment);
    expect(t3Program(unit)).toEqual({ command: "/v/t3", args: [], baseDirs: [folder] });
  });

  test("is not asked without an absolute base folder", () => {
    const units = [
      { execStart: "", environment: "T3CODE_HOME=/d" },
      shown("/t3", "/t3 serve"),
      shown("/t3", "/t3 serve --base-dir $DIR"),
    ];
    expect(units.map(t3Program)).toEqual([null, null, null]);
  });

  test("may be stopped only when it counts no unfinished run", () => {
    expect(t3CountArguments("/d").join(" ")).toBe(
      "thread list --status preparing --status queued --status starting --status running --status waiting " +
        "--subagents --limit 1 --json --base-dir /d",
    );
    const busy = (stdout, failure = null) => t3Busy({ stdout, failure });
    expect(busy('{"total": 0}')).toBeNull();
    expect(busy('{"total": 2}')).toBe("it has unfinished runs (2)");
    expect(busy('{"total": 0}', "exit 3")).toBe("it does not count its runs: exit 3");
    for (const stdout of ["", "[]", '{"total": "0"}']) expect(busy(stdout)).toBe("its count of runs cannot be read");
  });
});
