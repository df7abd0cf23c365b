// What an owner's report brings besides its status: tips, a commit message, files, and work that it left running.

import { describe, expect, test } from "vitest";
import { backgroundWait } from "../../../src/core/goal/background.ts";
import { rankTips, requireCorrectable } from "../../../src/core/goal/tips.ts";
import { UNKNOWN_USAGE } from "../../../src/core/turn-outcome.ts";
import { artifactsOfGoal, describeOrigin } from "../../../src/core/views/artifacts.ts";
import { ENDED, failed, ready, report, review } from "../plan-driver.ts";
import { refusal } from "../plans.ts";

const tip = (id, at, source = { plan: "p", goal: "G1" }, text = "So.") => ({ id, at, source, text });

describe("tips", () => {
  test("from every report of a goal are kept when it lands, each once and on one line", () => {
    const drive = ready()
      .turn({ ...report("progress"), tips: [" Run\n\n it. "], wrongTips: ["t1"] })
      .save()
      .begin();
    drive
      .call({ ...report("progress"), tips: ["Run it.", "Wait."], wrongTips: ["t2"] })
      .call({ ...report("done"), tips: ["Look."] });
    drive.end().save().check().turn(review("approve"));
    expect([drive.data("goal.tips"), drive.goal.tips]).toEqual([
      { added: ["Run it.", "Wait.", "Look."], wrong: ["t1", "t2"] },
      undefined,
    ]);
    expect(drive.log.at(-1)).toBe(
      "goal.tips G1: The owner's tips are kept for later agents:\n- Run it.\n- Wait.\n- Look.\n\nThe owner found these tips wrong: `t1`, `t2`.",
    );
  });

  test.each([
    [{ tips: ["Wait."] }, "The owner's tips are kept for later agents:\n- Wait."],
    [{ wrongTips: ["t1"] }, "The owner found these tips wrong: `t1`."],
  ])("of one kind are told alone", (more, text) => {
    const drive = ready()
      .turn({ ...report("done"), ...more })
      .save()
      .check()
      .turn(review("approve"));
    expect(drive.log.at(-1)).toBe(`goal.tips G1: ${text}`);
  });

  test("are given to agents while there is room: the user's, and then the newest", () => {
    const long = "x".repeat(8000 - 2 * 33 - 30);
    const ranked = rankTips([tip("old", 1), tip("new", 4), tip("user", 0, null), tip("long", 2, undefined, long)]);
    expect(ranked.map(({ id, given }) => `${id} ${given}`)).toEqual([
      "user true",
      "new true",
      "long true",
      "old false",
    ]);
  });

  test("can be called wrong only if an agent gave them", () => {
    const correct =
      (...ids) =>
      () =>
        requireCorrectable(ids, [tip("agents", 1), tip("users", 1, null)]);
    expect(correct("agents")).not.toThrow();
    expect(refusal(correct("agents", "users"))).toMatch(
      /^BAD_CALL: Nothing was recorded: "users" .* the user's own tip/,
    );
    expect(refusal(correct("none"))).toMatch(/"none" .* is the id of no tip/);
  });
});

test("a commit message and attached files stay until a report gives others, and the files are only a claim", () => {
  const files = [{ id: "1", name: "a.png" }];
  const drive = ready()
    .begin()
    .call({ ...report("progress"), attachedFiles: files });
  drive
    .call({ ...report("progress"), commitMessage: "Mend it" })
    .end()
    .save()
    .work();
  const groups = artifactsOfGoal(drive.goal);
  expect([drive.goal.commitMessage, groups]).toEqual([
    "Mend it",
    [{ files, leftOut: [], leftOutCount: 0, goal: "G1", from: "owner", command: null }],
  ]);
  expect(describeOrigin(groups[0])).toBe("Attached by the owner, as its claim");
});

describe("an owner that left processes at work", () => {
  function end(status, background = "ended", outcome = ENDED) {
    const drive = ready().begin();
    if (status) drive.call(report(status));
    return drive.result({ type: "turnEnded", outcome, usage: UNKNOWN_USAGE, background });
  }

  test.each([
    [null, "ended", "The processes that the owner left at work have ended."],
    ["progress", "running", "The wait for the owner's processes is over, though they still run."],
  ])("and reported %s is woken, and its work is not taken for done", (status, background, text) => {
    const drive = end(status, background);
    expect([drive.log.at(-1), drive.data("goal.woken")]).toEqual([`goal.woken G1: ${text}`, { background }]);
    expect([drive.save(false).goal.step, drive.goal.counters.idleTurns]).toEqual([
      { kind: "working", waited: background },
      0,
    ]);
  });

  const waitOf = ({ plan, goal }) => backgroundWait(plan, goal);

  test("is waited for up to a bound, and for longer after each turn that changed nothing", () => {
    const again = () => ready().turn(report("progress")).save(false).begin();
    const mostMs = 1_800_000;
    expect([ready().begin().call(report("progress")), again(), again().call(report("progress"))].map(waitOf)).toEqual([
      { mostMs, quietMs: 30_000, serverMs: 3000, again: false },
      { mostMs, quietMs: 60_000, serverMs: 3000, again: true },
      { mostMs, quietMs: mostMs, serverMs: 60_000, again: true },
    ]);
  });

  test("is not waited for once it has said its last word, was stopped, or has a message to read", () => {
    const drives = [
      ready(),
      ready().begin().call(report("done")),
      ready()
        .begin()
        .given((goal) => Object.assign(goal.turn, { stop: { kind: "interrupted" } })),
      ready().work().say("queue").check().begin(),
      ready().begin().say("steer"),
    ];
    expect(drives.map(waitOf)).toEqual(drives.map(() => null));
  });

  test("is not woken if it is done or blocked, or its turn failed", () => {
    const ends = [end("done"), end("blocked"), end(null, "ended", failed())];
    expect(ends.map(({ goal }) => goal.step.end.kind)).toEqual(["done", "blocked", "failed"]);
  });
});

test("a session is not used again after a failure that may be its fault, or an outage that outlasts every wait", () => {
  const isSpoiled = (outcome, call, limits = {}) => {
    const drive = ready({ limits }).begin().open();
    if (call) drive.call(call);
    return drive.end(outcome).goal.session.isSpoiled === true;
  };
  expect([
    isSpoiled(failed(), report("done")),
    isSpoiled(failed("overloaded"), null, { backoffs: 0 }),
    isSpoiled(failed("overloaded"), null),
    isSpoiled(failed("overloaded"), report("done")),
    isSpoiled(ENDED, null),
  ]).toEqual([true, true, false, false, false]);
});

test("an outage is waited out as often as `backoffs` says for each of the role's agents, and no more", () => {
  const drive = ready({ limits: { backoffs: 1 }, roles: { owner: ["olly", "otto"] } });
  const turnsAfter = () => drive.begin().end(failed("overloaded")).save(false).goal.counters.turns;
  expect([turnsAfter(), turnsAfter(), turnsAfter()]).toEqual([0, 0, 1]);
});

test("a fault in reading a call is no refusal that is counted against the agent", () => {
  const drive = ready().work().check().begin();
  expect(() => drive.call(review("approve", { acceptedChanges: [null] }))).toThrow(TypeError);
  expect(drive.goal.turn.refusedCalls).toBe(0);
});
