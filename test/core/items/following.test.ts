// A work item's way to a merged pull request: what it is owed, who may write to it, and what bounds its rounds.

import { describe, expect, test } from "vitest";
import { isSettled, repeatAt } from "../../../src/core/items/next.ts";
import { isCiDue, retryAfter } from "../../../src/core/items/polling.ts";
import { branchForPull, itemIdAfter } from "../../../src/core/items/state.ts";
import { viewItem } from "../../../src/core/items/view.ts";
import { MINUTE } from "../../../src/core/time.ts";
import { ready, report, review, stuck } from "../plan-driver.ts";
import { refusal, stale } from "../plans.ts";
import { done, Follow, HEAD, ISSUE, job, opened, PULL, remark, THREAD } from "./item-driver.ts";

const by = "user";
const progress = (follow) => follow.work.find(({ key }) => key === "progress")?.text;
const view = (follow) => viewItem({ ...follow.state, followed: true });

/** The plan's last goal ends with no change. */
function changeNothing(drive) {
  drive.on(drive.plan.goals.at(-1).id).turn(report("done"));
  drive.result({ type: "saved", snapshot: { commit: drive.plan.tip, tree: "t" }, changed: false });
  return drive.check().turn(review("approve")).final();
}

describe("its lease", () => {
  const take = (follow, holder, isHeld) => follow.send({ type: "takeLease", holder, isHeld });

  test("is not taken from a live holder, and one that was replaced or has let go cannot write", () => {
    const follow = new Follow();
    expect(refusal(() => take(follow, "v", true))).toBe("LEASE_HELD: Another worker follows item.");
    expect(take(follow, "w", true).item.lease).toEqual({ holder: "w", epoch: 2 });
    take(follow, "v", false);
    expect(refusal(() => follow.result("troubled", { epoch: 2 }))).toBe(
      "LEASE_LOST: Another worker has taken item over.",
    );
    expect(refusal(() => follow.result("release").result("troubled"))).toMatch(/^LEASE_LOST/);
    expect(take(follow, "v", false).item.lease.epoch).toBe(4);
  });

  test("is refused while it is said to be held, though by nobody who is known", () => {
    expect(refusal(() => take(new Follow().result("release"), "v", true))).toMatch(/^LEASE_HELD/);
  });

  test("restarts the wait for a write in doubt, which is longer while its writer may live", () => {
    const follow = new Follow().result("writing", { key: "pull" }).result("writing", { key: "status" });
    follow.now = 5000;
    const doubt = take(follow, "v", false).item.inDoubt.pull;
    expect([doubt, repeatAt(doubt, false), repeatAt(doubt, true)]).toEqual([
      { holder: "w", since: 5000 },
      15_000,
      605_000,
    ]);
    expect(follow.settle().item.inDoubt).toEqual({});
  });
});

describe("the way to a pull request", () => {
  test("starts only once the plan is done, and has a change", () => {
    const drives = [null, ready().finish().publish(), changeNothing(ready()), done()];
    expect(drives.map((drive) => new Follow(drive).kinds)).toEqual([[], [], [], ["name"]]);
  });

  test("names its branch once, pushes the tip, opens it, and then writes its status and description", () => {
    const follow = new Follow().result("named", { head: HEAD, base: "main", notices: ["Mind."] });
    follow.result("named", { head: { remote: "x", branch: "y" }, base: "main", notices: ["Mind."] });
    expect([follow.item.head, follow.item.notices, follow.work]).toEqual([
      HEAD,
      ["Mind."],
      [{ kind: "push", commit: "c1" }],
    ]);
    expect([follow.result("pushed", { commit: "c1" }).news, follow.kinds]).toEqual([
      ["Pushed c1 to fork as work."],
      ["open"],
    ]);
    expect(follow.result("opened", { pull: { ...PULL, body: "" } }).drive.log).toEqual([
      "note: Opened a pull request: /pulls/8",
    ]);
    expect(follow.work).toEqual([
      { kind: "status", key: "status", version: "c1" },
      { kind: "describe", key: "description", version: expect.any(String) },
    ]);
    expect([follow.settle().kinds, isSettled(follow.state), follow.item.pull]).toEqual([[], false, PULL]);
    expect(follow.result("wrote", { key: "other", version: "", notice: "Late." }).kinds).toEqual(["describe"]);
  });

  test("uses a branch of its own where the plan's is at the origin, and moves before the final run", () => {
    const branchOf = (repo) => branchForPull({ branch: { name: "work" }, repo });
    expect([branchOf({}), branchOf({ origin: "url" })]).toEqual(["work", "work-pr"]);
  });

  test("is described anew once other goals have been merged", () => {
    expect(opened().result("named", { base: "main", notices: [], mergedGoals: ["G1"] }).kinds).toEqual(["describe"]);
  });

  test("is skipped where the user has delivered the plan", () => {
    const follow = new Follow().send({ type: "delivered", commit: "c1", pull: { ...PULL, base: "main" }, head: HEAD });
    expect(
      new Follow(done().given((_, plan) => plan.edition++)).send({ type: "delivered", commit: "c1", pull: PULL }).item
        .pushed.edition,
    ).toBe(2);
    expect([follow.kinds, follow.item.base, follow.item.pull]).toEqual([["status", "describe"], "main", PULL]);
  });

  test("is told in one comment on the issue", () => {
    const of = (drive, given) => progress(new Follow(drive, { issue: ISSUE, ...given }));
    expect([
      of(ready(), { notices: ["Mind."] }),
      of(done()),
      of(changeNothing(ready())),
      of(ready().send({ type: "pause", by })),
    ]).toEqual([
      "steadyhand has taken this issue.\n\n- Mind.",
      "steadyhand has taken this issue.",
      "The work ended with no change, so there is no pull request.",
      "The work is paused. `steadyhand status plan` says why.",
    ]);
    expect(of(null, { refusal: "No.", notices: ["Mind."] })).toBe("steadyhand has not taken this issue. No.");
    expect(new Follow(ready(), { issue: ISSUE }).work).toMatchObject([{ kind: "comment", place: "issue" }]);
    expect(of(stuck())).toMatch(/^steadyhand has a question\. .*write access answers it\.\n\n> G1 /);
    const follow = new Follow(done(), { issue: ISSUE }).settle();
    expect(follow.item.written.progress).toBe(
      "\nsteadyhand has opened a pull request for this issue.\n\nPull request: /pulls/8",
    );
  });
});

describe("a round", () => {
  test("for comments is one goal, and each place gets one reply once the work is pushed", () => {
    const onLine = () => remark("Rename it.", { thread: THREAD });
    const follow = opened()
      .say(onLine(), onLine(), remark("Why?"), remark("More.", { on: "issue" }))
      .round();
    expect([follow.news, follow.drive.plan.goals[1].title, follow.kinds]).toEqual([
      ["4 comments may ask for a change."],
      "Address 4 comments",
      [],
    ]);
    expect(follow.land().work).toEqual([{ kind: "push", commit: "c2" }]);
    const reply = (key, place) => ({ kind: "comment", key, version: "", place, text: "Done in c2.\n\n> So far." });
    expect(follow.result("pushed", { commit: "c2" }).work.slice(2)).toEqual([
      reply("reply:G2:t1", THREAD),
      reply("reply:G2:pull", "pull"),
    ]);
    follow.say(remark("And this.")).settle();
    expect([follow.item.requests.map(({ text }) => text), follow.kinds]).toEqual([["And this."], ["address"]]);
  });

  test("for a comment on the issue gets no reply there", () => {
    const follow = opened()
      .say(remark("More.", { on: "issue" }))
      .round()
      .land();
    expect(follow.result("pushed", { commit: "c2" }).kinds).toEqual(["status", "describe"]);
  });

  test("leaves no notice of a job that has passed since, or of an earlier push, or while later work is unpushed", () => {
    const chased = () => {
      const follow = opened()
        .ci(job("lint"), job("old", "red", { onBase: "red" }))
        .settle()
        .round();
      changeNothing(follow.drive);
      return follow.settle();
    };
    const notices = (follow) => view(follow).notices.length;
    const later = () => chased().say(remark("More.")).round().land();
    expect([chased(), chased().ci(job("lint", "green")), later(), later().settle()].map(notices)).toEqual([2, 0, 1, 0]);
  });

  test("that changed nothing, or was dropped, says so", () => {
    const replyAfter = (end) => {
      const follow = opened().say(remark("Why?")).round();
      end(follow.drive);
      return follow.work.find(({ kind }) => kind === "comment").text;
    };
    expect(replyAfter(changeNothing)).toBe("Nothing was changed. The head is c1.\n\n> So far.");
    expect(
      replyAfter((drive) =>
        drive
          .on("G2")
          .given((goal) => Object.assign(goal, { step: { kind: "cancelled" } }))
          .final(),
      ),
    ).toBe("This was not taken up, since its goal was dropped or split. The head is c1.");
  });

  test("can follow a plan that changed nothing", () => {
    expect(new Follow(changeNothing(ready())).say(remark("Try again.", { on: "issue" })).kinds).toEqual(["address"]);
  });

  test("for CI is made once for each red job on the tip, unless that is red on the base too", () => {
    const follow = opened()
      .ci(job("lint"), job("old", "red", { onBase: "red" }), job("fine", "green"))
      .settle();
    expect(follow.work).toEqual([{ kind: "chase", commit: "c1", jobs: [job("lint")] }]);
    const leftAlone = "The CI job `old` fails on main too, so it was left alone.";
    expect([follow.round().news, view(follow).notices]).toEqual([["CI fails in `lint`."], [leftAlone]]);
    changeNothing(follow.drive);
    expect([follow.settle().kinds, view(follow).notices]).toEqual([
      [],
      ["The CI job `lint` still fails. Its goal ended with no change.", leftAlone],
    ]);
    follow.ci(job("lint"), job("test")).settle().round().land().settle();
    expect([follow.item.chased, follow.kinds, view(follow).notices, view(follow).ci]).toEqual([
      ["c1 lint", "c1 test"],
      [],
      [],
      null,
    ]);
    expect(follow.ci(job("lint")).round().item.chased).toEqual(["c2 lint"]);
  });

  const BASE = { kind: "sync", branch: "origin/main", commit: "m1", isOwn: false };
  test("brings in the base only for a conflict with the tip or a job that was mended there, and only once", () => {
    expect(opened().branches({ conflicting: "old" }).work).toEqual([]);
    expect(opened().branches().ci(job("a")).kinds).toEqual(["chase"]);
    expect(opened().branches({ conflicting: "c1", base: null }).work).toEqual([]);
    expect(
      opened()
        .branches()
        .ci(job("a"), job("b", "red", { onBase: "mended" })).work,
    ).toEqual([BASE]);
    const follow = opened().branches({ conflicting: "c1" }).say(remark("Why?"));
    expect([follow.work, follow.round().news]).toEqual([[BASE], ["It needs the new commits of origin/main."]]);
    follow.drive
      .on("G2")
      .given((goal) => Object.assign(goal, { step: { kind: "cancelled" } }))
      .final();
    expect(follow.kinds).toEqual(["address"]);
  });

  test("takes in what someone else pushed, before anything is pushed over it", () => {
    const follow = opened().say(remark("Why?")).round().land();
    expect(follow.branches({ head: "c1" }).kinds).toEqual(["push"]);
    expect(follow.branches({ head: "theirs" }).work).toEqual([
      { kind: "sync", branch: "fork/work", commit: "theirs", isOwn: true },
    ]);
    expect([follow.round().news, follow.drive.plan.goals[2].sync]).toMatchObject([
      ["Someone has pushed to fork/work."],
      { commit: "theirs", isOwn: true },
    ]);
  });

  test("is started beside other work that is owed, and takes only the comments that have no goal yet", () => {
    const follow = opened().say(remark("First.")).round().land().result("pushed", { commit: "c2" });
    follow.say(remark("Second.")).round();
    expect(follow.item.requests.map(({ text, goal }) => `${text} ${goal}`)).toEqual(["First. G2", "Second. G3"]);
  });

  test("that is no longer owed is refused", () => {
    const follow = opened().ci(job("lint"));
    expect(refusal(() => follow.result("round", { round: { kind: "address" }, failures: [] }))).toBe(
      stale("The round"),
    );
  });

  test("asks its question on the pull request, and not on the issue too", () => {
    const follow = opened(done({ roles: { arbiter: [] } }), { issue: ISSUE })
      .say(remark("More."))
      .round();
    follow.drive.on("G2").turn(report("blocked")).save();
    expect(follow.work.map(({ place }) => place)).toEqual(["pull"]);
  });

  test("past the bound waits for an answer on the pull request, which gives a fresh allowance", () => {
    const follow = opened(done({ limits: { followUps: 2 } }));
    const asks = () => follow.settle().say(remark("More.")).round().drive.plan.goals.at(-1).step.kind === "needs_you";
    expect([asks(), follow.land() && asks(), follow.land() && asks()]).toEqual([false, false, true]);
    const [question] = follow.work;
    expect(question).toMatchObject({ kind: "comment", place: "pull", version: "", asks: question.key });
    expect(question.text).toMatch(/has had 2 rounds of further work.*1 comment may ask.*Should the agents go on\?/s);
    follow.drive.answer("Yes.");
    expect([follow.land() && asks(), follow.land() && asks()]).toEqual([false, true]);
  });
});

describe("an issue that no longer calls for work", () => {
  const phases = ({ item, drive }) => [item.phase.kind, drive.plan.phase.kind];

  test("pauses its plan and takes no comment, until it does again", () => {
    const follow = new Follow(ready(), { issue: ISSUE }).talk({ stop: "Closed.", remarks: [remark("More.")] });
    expect([phases(follow), follow.news, follow.item.requests]).toEqual([
      ["stopped", "paused"],
      ["Stopped. Closed."],
      [],
    ]);
    expect([follow.talk({ stop: "Unlabelled." }).news, view(follow).reason]).toEqual([[], "Unlabelled."]);
    expect(progress(follow)).toBe("steadyhand has stopped, and keeps the work so far. Unlabelled.");
    expect([phases(follow.talk()), follow.news]).toEqual([["open", "active"], ["The issue calls for work again."]]);
  });

  test("gives its plan each command as the user", () => {
    const follow = new Follow(ready());
    const given = [{ stop: "Closed." }, {}, { pull: { state: "closed" } }].flatMap(
      (talk) => follow.talk(talk).commands,
    );
    given.push(...new Follow(ready()).talk({ pull: { state: "merged" } }).commands);
    given.push(...opened().say(remark("More.")).round().commands);
    expect(given.filter(({ type }) => type !== "note")).toMatchObject(
      ["pause", "resume", "pause", "cancel", "followUp"].map((type) => ({ type, by })),
    );
  });

  test("can stop and go on before it has a plan", () => {
    const follow = new Follow(null, { issue: ISSUE }).talk({ stop: "Closed." });
    expect([follow.item.phase.pausedPlan, follow.commands]).toEqual([false, []]);
    expect(progress(follow.talk())).toBe("steadyhand has taken this issue.");
  });

  test("resumes no plan that the user has cancelled meanwhile", () => {
    const follow = new Follow(ready()).talk({ stop: "Closed." });
    follow.drive.send({ type: "cancel", by });
    expect(follow.talk().commands.map(({ type }) => type)).not.toContain("resume");
  });

  test("gets nothing pushed, and no question", () => {
    expect(new Follow().talk({ stop: "Closed." }).work).toEqual([]);
    expect(new Follow(stuck(), { issue: ISSUE }).talk({ stop: "Closed." }).work[0].asks).toBeUndefined();
  });

  test("never resumes a plan that the user or a fault paused", () => {
    expect(phases(new Follow(ready().send({ type: "pause", by })).talk({ stop: "Closed." }).talk())).toEqual([
      "open",
      "paused",
    ]);
    const follow = new Follow(ready()).talk({ stop: "Closed." });
    follow.drive.given((_, plan) => Object.assign(plan.phase, { cause: { code: null, message: "Spent." } }));
    expect(phases(follow.talk())).toEqual(["open", "paused"]);
  });

  test("gives no command to a plan that the user has resumed meanwhile", () => {
    const follow = new Follow(ready()).talk({ stop: "Closed." });
    follow.drive.send({ type: "resume", by });
    expect(follow.talk().commands.map(({ type }) => type)).toEqual(["note"]);
  });

  test("asks for a change when it is labelled anew, only if its text has changed", () => {
    const relabel = (digest) =>
      new Follow(done(), { issue: ISSUE }).talk({ relabelled: { labelling: "l2", by: "mate", digest, text: "New." } })
        .item;
    expect(relabel("d1")).toMatchObject({ requests: [], issue: { labelling: "l2" } });
    expect(relabel("d2")).toMatchObject({
      requests: [
        {
          author: "mate",
          text: expect.stringMatching(/^The issue has changed\..*\n\nNew\.$/),
          place: "issue",
          goal: null,
        },
      ],
      issue: { digest: "d2" },
    });
  });
});

describe("its end", () => {
  test("does not come while its pull request is open, whose base it follows", () => {
    const { item } = opened().talk({ pull: { state: "open", base: "next" }, remarks: [remark("More.")] });
    expect([item.phase, item.base, item.requests.length]).toEqual([{ kind: "open" }, "next", 1]);
  });

  test("by a close gives no command to a plan that is paused already", () => {
    const follow = new Follow(ready().send({ type: "pause", by })).talk({ pull: { state: "closed" } });
    expect(follow.commands.map(({ type }) => type)).toEqual(["note"]);
  });

  test.each([
    ["merged", "cancelled", "The work is merged."],
    ["closed", "paused", "The pull request was closed without a merge."],
  ])("by a pull request that is %s stops the plan's work, and is final", (state, phase, text) => {
    const follow = opened(done(), { issue: ISSUE })
      .say(remark("More."))
      .round()
      .result("troubled", { problem: "Down." });
    follow.talk({ pull: { state, base: "next" } });
    expect([follow.news[0], follow.drive.plan.phase.kind]).toEqual([`The pull request was ${state}: /pulls/8`, phase]);
    expect([progress(follow).split("\n")[0], isSettled(follow.state), isSettled(follow.settle().state)]).toEqual([
      text,
      false,
      true,
    ]);
    follow.talk({ pull: { state: "open", base: "other" } }).result("abandoned");
    expect(follow.item).toMatchObject({ phase: { kind: state, at: 1000 }, base: "next", problem: null });
    expect(opened().talk({ pull: { state } }).drive.plan.phase.kind).toBe("done");
  });

  test("by a merge names the goals and the comments that are not in it, and none that are", () => {
    const follow = opened().say(remark("First.")).round().land().say(remark("Second."));
    expect(follow.talk({ pull: { state: "merged" } }).item.notices).toEqual([
      "It was merged without G2, the work for 1 comment.",
    ]);
    expect(new Follow().talk({ pull: { state: "merged" } }).item.notices).toEqual([]);
  });

  test("comes when its plan is cancelled, or is started over after a push", () => {
    const cancelled = new Follow(ready().send({ type: "cancel", by }), { issue: ISSUE });
    expect([cancelled.kinds, progress(cancelled.result("abandoned"))]).toEqual([
      ["abandon"],
      "The work was cancelled.",
    ]);
    const again = (follow) => follow.drive.given((_, plan) => plan.edition++) && follow.kinds;
    expect([again(opened()), again(new Follow())]).toEqual([["abandon"], ["name"]]);
    expect(opened(done().given((_, plan) => plan.edition++)).result("abandoned").item.phase.kind).toBe("open");
  });

  test("leaves the next item of its issue the next number", () => {
    expect([itemIdAfter("a/b", undefined), itemIdAfter("a/b", { id: "a/b/19" })]).toEqual(["a/b/1", "a/b/20"]);
  });
});

test("it is shown with its worst job and its last trouble", () => {
  const follow = opened(done(), { issue: ISSUE });
  expect(view(follow)).toMatchObject({
    id: "item",
    plan: "plan",
    status: "open",
    reason: null,
    followed: true,
    ci: null,
    notices: [],
  });
  expect([view(follow).issue, view(follow).pullRequest]).toEqual([{ number: 7, url: "/issues/7", title: "Bug" }, PULL]);
  const worst = (...states) => view(follow.ci(...states.map((state) => job(state, state)))).ci;
  expect([worst("green"), worst("green", "pending"), worst("pending", "red")]).toEqual(["green", "pending", "red"]);
  expect(view(follow.result("troubled", { problem: "Down." })).reason).toBe("Down.");
});

test.each([
  [8, "green", 2],
  [10, "green", 60],
  [40, "pending", 10],
  [400, "pending", 60],
])("CI that was read %i minutes after the push, and was %s, is read again in %i", (age, state, minutes) => {
  const item = { pushed: { commit: "c", at: MINUTE }, ci: { commit: "c", jobs: [job("a", "green"), job("b", state)] } };
  const lookedAt = (age + 1) * MINUTE;
  expect([-1, 0].map((ms) => isCiDue(item, lookedAt, lookedAt + minutes * MINUTE + ms))).toEqual([false, true]);
});

test("CI is read again soon while a red job waits for the same one on the base", () => {
  const item = { pushed: { commit: "c", at: 0 }, ci: { commit: "c", jobs: [job("a", "red", { onBase: "pending" })] } };
  expect(isCiDue(item, 40 * MINUTE, 50 * MINUTE)).toBe(true);
});

test("CI is read at once after a push and never before, and failed work waits longer each time, up to half an hour", () => {
  expect([null, { commit: "c" }].map((pushed) => isCiDue({ pushed, ci: null }, 0, 0))).toEqual([false, true]);
  expect([1, 3, 20].map((failures) => retryAfter(failures, MINUTE) / MINUTE)).toEqual([1, 4, 30]);
});
