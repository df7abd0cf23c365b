// What an owner's report brings besides its status: tips, a commit message, files, and work that it left running.

import { describe, expect, test } from "vitest";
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

  test("is not woken if it is done or blocked, or its turn failed", () => {
    const ends = [end("done"), end("blocked"), end(null, "ended", failed())];
    expect(ends.map(({ goal }) => goal.step.end.kind)).toEqual(["done", "blocked", "failed"]);
  });
});
