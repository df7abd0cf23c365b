// What agents say through their tools, and what the user says to agents.

import { describe, expect, test } from "vitest";
import { TOOL_OF } from "../../../src/core/goal/tool-calls.ts";
import { TOOLS, type ToolName } from "../../../src/core/goal/tool-schemas.ts";
import { decide } from "../../../src/core/plan/decide.ts";
import { ROLES } from "../../../src/core/plan/settings.ts";
import { messagesFor, midTurnMessagesFor } from "../../../src/core/steering/messages.ts";
import { type Drive, failed, guarded, INTERRUPTED, REVISE, ready, report, review } from "../plan-driver.ts";
import { goal, refusal } from "../plans.ts";

const miscall = (drive: Drive) =>
  refusal(() => drive.send({ type: "miscall", fence: drive.fence, session: "s", problem: "No status." }));
const states = (drive: Drive) => drive.goal.messages.map(({ state }) => state);
const NO_TURN = "BAD_CALL: This session has no turn running. End your turn.";

describe("calls", () => {
  test("the last valid call is kept, and changes nothing until the turn ends", () => {
    const drive = ready().begin().call(report("progress")).call(report("done"));
    expect(drive.log).toEqual(["turn.called G1: The owner called `report`."]);
    expect(drive.data("turn.called")).toEqual({ role: "owner", agent: "olly", call: report("done") });
    expect([drive.step, drive.goal.turn?.call]).toEqual(["working", report("done")]);
  });

  test("only the session whose turn it is may call", () => {
    expect(refusal(() => ready().takeLease().call(report("done")))).toBe(NO_TURN);
    const drive = ready().begin();
    expect(
      refusal(() => drive.send({ type: "call", fence: drive.fence, session: "other", call: report("done") })),
    ).toBe(NO_TURN);
  });

  test("an owner cannot approve its own work", () => {
    const drive = ready().begin();
    expect(refusal(() => drive.call(review("approve")))).toBe("BAD_CALL: The owner's only tool is `report`.");
    expect(drive.log).toEqual(["call.refused G1: The owner's call was refused: The owner's only tool is `report`."]);
    expect([drive.data("call.refused"), drive.goal.turn?.call]).toEqual([{ role: "owner", agent: "olly" }, null]);
  });

  test("the tenth invalid call stops the turn", () => {
    const drive = ready().begin();
    for (let call = 0; call < 10; call++) expect(miscall(drive)).toBe("BAD_CALL: No status.");
    expect(drive.goal.turn?.stop).toEqual({
      kind: "failed",
      reason: "stopped",
      message: "It made 10 invalid calls in one turn. The last: No status.",
    });
    expect(miscall(drive)).toBe(NO_TURN);
  });

  test("a turn whose calls were all refused is not said to have made none", () => {
    const drive = ready({ limits: { failures: 1 } })
      .work()
      .check()
      .begin();
    miscall(drive);
    expect(drive.end().log[1]).toContain(
      "without calling `review` in a way that could be taken. The ledger says why each call was refused.",
    );
  });

  test("revise needs findings, and an approval must name each guarded change", () => {
    const drive = ready()
      .work()
      .check([], { guarded: guarded("a", "b", "x./c") })
      .begin();
    expect(refusal(() => drive.call(review("revise")))).toBe(
      "BAD_CALL: A verdict of revise needs `findings`: [{text, path?, line?}]. Call again with them.",
    );
    expect(refusal(() => drive.call(review("approve", { acceptedChanges: ["x./c"] })))).toBe(
      "BAD_CALL: No verdict was recorded: these guarded files changed and are not in `acceptedChanges`: a, b. " +
        "If each change is sound, call again and name them there. Otherwise call again with the verdict revise.",
    );
    expect(
      drive
        .call(REVISE)
        .call(review("approve", { acceptedChanges: ["./a", "b", "x./c"] }))
        .end().step,
    ).toBe("done");
  });

  test("a proposal whose order cannot be kept is refused while the planner can still mend it", () => {
    const drive = ready({ goals: [] }).begin();
    expect(refusal(() => drive.call({ tool: "propose", title: "T", goals: [goal("A", { after: ["G1"] })] }))).toMatch(
      /^BAD_CALL: Nothing was proposed/,
    );
  });
});

describe("the tools' arguments", () => {
  const criteria = [{ text: "Holds.", check: "true" }];
  const one = { title: "One", objective: "Do.", criteria };
  const VALID = {
    propose: {
      title: "Plan",
      goals: [
        { ...one, after: ["G2", 3] },
        { ...one, after: "G1" },
      ],
      checks: ["a", "b"],
      assumptions: ["So.", "Thus."],
    },
    report: { status: "done", summary: "Did.", suggestedGoals: [{ title: "More" }, one] },
    review: {
      verdict: "approve",
      summary: "Seen.",
      findings: [{ text: "Odd.", path: "a.ts", line: 2 }],
      acceptedChanges: ["a.ts"],
    },
    rule: { ruling: "proceed", reason: "Fine." },
  };
  const takes = (tool: ToolName, more: object) => TOOLS[tool].input.safeParse({ ...VALID[tool], ...more }).success;

  test.each(ROLES)("the %s's tool takes a whole call as it is, and tells the agent to end its turn", (role) => {
    const tool = TOOLS[TOOL_OF[role]];
    expect([tool.role, tool.input.parse(VALID[TOOL_OF[role]])]).toEqual([role, VALID[TOOL_OF[role]]]);
    expect(tool.description).toContain("then end your turn");
  });

  test("the agent is told what a goal and a finding are made of", () => {
    const { objective, criteria } = TOOLS.propose.input.shape.goals.element.shape;
    const finding = TOOLS.review.input.shape.findings.unwrap().element.shape;
    expect(objective.description).toContain("Markdown");
    expect(criteria.element.shape.text.description).toContain("must be true");
    expect(criteria.element.shape.check.description).toContain("exits 0");
    expect(finding.text.description).toContain("what would fix it");
    expect(finding.path.description).toContain("relative to the repository's root");
  });

  test("texts and commands are trimmed", () => {
    const padded = {
      title: " Plan ",
      goals: [{ title: " One ", objective: " Do. ", criteria: [{ text: " Holds. ", check: " true " }] }],
    };
    expect(TOOLS.propose.input.parse(padded)).toEqual({ title: "Plan", goals: [one] });
  });

  test.each<[ToolName, string, string[]]>([
    ["report", "status", ["done", "progress", "blocked"]],
    ["review", "verdict", ["approve", "revise", "blocked"]],
    ["rule", "ruling", ["proceed", "revise", "reset", "escalate"]],
  ])("%s takes only its own words for %s", (tool, key, words) => {
    expect([...words, "", "yes"].filter((word) => takes(tool, { [key]: word }))).toEqual(words);
  });

  test.each<[ToolName, string, object]>([
    ["propose", "no goal", { goals: [] }],
    ["propose", "a blank title", { title: " " }],
    ["propose", "a long title", { title: "x".repeat(201) }],
    ["propose", "a blank check", { checks: [" "] }],
    ["propose", "a goal with no criterion", { goals: [{ ...one, criteria: [] }] }],
    ["report", "a blank summary", { summary: " " }],
    ["report", "six suggestions", { suggestedGoals: Array(6).fill(one) }],
    ["review", "line 0", { findings: [{ text: "Odd.", line: 0 }] }],
    ["rule", "a huge reason", { reason: "x".repeat(50_001) }],
  ])("%s refuses %s", (tool, _, more) => expect(takes(tool, more)).toBe(false));
});

describe("messages", () => {
  test("a message arrives when a turn that carried it ends well, and becomes guidance", () => {
    const drive = ready().say("inbox");
    expect(drive.entries).toEqual([
      {
        kind: "message.sent",
        goal: "G1",
        text: "Message 1 (inbox): Hello.",
        data: { id: 1, delivery: "inbox", text: "Hello." },
      },
    ]);
    expect(drive.goal.messages[0]?.to).toBe("owner");
    expect(states(drive.begin().end(failed()).save())).toEqual(["waiting"]);
    drive.begin().say("inbox", "Late.").end();
    expect(drive.entries[0]).toEqual({
      kind: "message.arrived",
      goal: "G1",
      text: "Message 1 reached the owner.",
      data: { id: 1, role: "owner" },
    });
    expect([states(drive), drive.goal.guidance]).toEqual([["arrived", "waiting"], [{ from: "user", text: "Hello." }]]);
    expect(drive.save().check().begin().call(REVISE).end(INTERRUPTED).log[0]).toBe(
      "message.arrived G1: Message 2 reached the reviewer.",
    );
  });

  test("the owner gets every steer, and after them one queued message; others get only what is theirs", () => {
    const drive = ready().work().check().begin().say("steer").say("queue").say("queue").say("inbox");
    const ids = ROLES.map((role) => messagesFor(drive.goal, role).map(({ id }) => id));
    expect(ids).toEqual([[4], [1, 4], [1, 4], [4]]);
    drive.result({ type: "delivered", messages: [1] });
    expect(messagesFor(drive.goal, "owner").map(({ id }) => id)).toEqual([2, 4]);
    expect(drive.goal.messages[0].readBy).toBe("reviewer");
  });

  test("a running turn is owed only the steers that it was not given", () => {
    const drive = ready().say("steer");
    expect(midTurnMessagesFor(drive.goal)).toEqual([]);
    drive.begin().say("steer").say("queue");
    expect(midTurnMessagesFor(drive.goal).map(({ id }) => id)).toEqual([2]);
    expect(states(drive.result({ type: "delivered", messages: [2] }))).toEqual(["waiting", "arrived", "waiting"]);
    expect(drive.end(INTERRUPTED).result({ type: "delivered", messages: [3] }).log).toEqual([
      "message.arrived G1: Message 3 reached the owner.",
    ]);
  });

  test("a steer for the reviewer does not call the owner back", () => {
    expect(ready().work().check().begin().say("steer").end(INTERRUPTED).step).toBe("reviewing");
  });

  test.each(["steer", "queue"] as const)(
    "finished work waits for its owner to read a %s, and is then checked",
    (delivery) => {
      const drive = ready().begin().say(delivery).say("inbox").call(report("done")).end().save();
      expect(drive.goal.step).toEqual({ kind: "working", saidDone: true });
      expect([drive.begin().end().save(false).step, drive.goal.counters.idleTurns]).toEqual(["checking", 0]);
    },
  );

  test("a turn that only answers a message does not say that the work is done", () => {
    expect(ready().say("queue").begin().end().save(false).step).toBe("working");
    expect(ready().say("queue").begin().end().save(true).step).toBe("checking");
    expect(ready().say("queue").turn(report("progress")).save().say("inbox").begin().end().goal.step).toEqual({
      kind: "saving",
      end: { kind: "done" },
    });
  });

  test("a message that no turn read says so, when the goal lands or the plan is cancelled", () => {
    const unread = {
      kind: "message.unread",
      goal: "G1",
      text: "No turn read message 1: the goal ended first.",
      data: { id: 1 },
    };
    expect(ready().work().check().begin().say("inbox").call(review("approve")).end().entries).toContainEqual(unread);
    expect(states(ready().say("queue").send({ type: "cancel" }))).toEqual(["unread"]);
  });

  test("a message that waits is kept, however many have arrived since", () => {
    const drive = ready().begin().say("queue");
    for (let id = 2; id < 25; id++) drive.say("steer").result({ type: "delivered", messages: [id] });
    expect(drive.goal.messages[0]).toMatchObject({ id: 1, state: "waiting" });
  });

  test("a message that comes during the checks reaches the owner before any review", () => {
    expect(ready().work().say("queue").check().goal.step).toEqual({ kind: "working", saidDone: true });
  });

  test("twenty may wait, and twenty that are settled are kept", () => {
    const drive = ready();
    for (let sent = 0; sent < 20; sent++) drive.say("inbox");
    expect(refusal(() => drive.say("inbox"))).toBe(
      "QUEUE_FULL: G1 has 20 messages waiting, which is all that its queue holds, so this one was not stored. Send it again once a turn has taken some.",
    );
    drive.begin().end().say("inbox").say("inbox").save().check().begin().end().say("inbox");
    expect(drive.goal.messages.map(({ id }) => id)).toEqual(Array.from({ length: 21 }, (_, index) => index + 3));
  });
});

test("a note is only recorded, and so is a steer that is refused", () => {
  const { plan } = ready();
  expect(decide(plan, { type: "note", text: "Hm." }, 0)).toStrictEqual({
    plan,
    entries: [{ kind: "note", goal: null, text: "Hm.", data: {} }],
  });
  const asked = { steer: { kind: "drop", goal: "G1" }, reason: "Hard.", by: "agent" } as const;
  const refused = decide(plan, { type: "steer", ...asked }, 0);
  expect(refused.plan).toBe(plan);
  expect(refused.entries).toEqual([
    {
      kind: "steer.refused",
      goal: null,
      text: `Refused to drop: ${refused.refusal?.message}`,
      data: { ...asked, code: "USER_ONLY" },
    },
  ]);
  expect(
    decide(plan, { type: "steer", ...asked, steer: { kind: "drop", goal: "G9" }, by: "user" }, 0).refusal?.code,
  ).toBe("NO_GOAL");
  expect(() => decide(plan, { type: "accept" }, 0)).toThrow("is not a draft");
});
