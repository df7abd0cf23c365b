// Done is proven: what lands passes its checks in truth, was approved as it stands, and lands once and in order.

import assert from "node:assert/strict";
import type { Goal, Plan } from "../../../src/core/plan/state.ts";
import { CONFLICT, passes, treeId, withTestsOnly } from "../model/repo.ts";
import type { World } from "../world.ts";
import { accepted, type Commit, entryIn, goalIn, keyOf, type Oracle, sentBack } from "./oracle.ts";

interface Approval {
  commit: string | undefined;
  terms: string;
  acceptsTests: boolean;
  acceptsUnshown: boolean;
}

interface History {
  /** The guarded file as it last was with somebody's consent. */
  tests: string;
  landings: { goal: string; commit: string; checks: string[] }[];
  /** For each goal, how many landings there were when it started. */
  startedAfter: Map<string, number>;
  /** For each goal, the last word of each turn or answer. */
  approvals: Map<string, Map<string, Approval | null>>;
  landed: Set<string>;
  /** The checks that timed out on the base. Only the final run must try them again. */
  hung: string[];
  /** The goals that have landed or been merged, and so need not show their change again. */
  excused: Set<string>;
  /** The trees on which the suite is known to have run. */
  suiteRanOn: Set<string>;
}

const checksOf = (goal: Goal): string[] => goal.criteria.flatMap(({ check }) => check ?? []);
const termsOf = (goal: Goal): string => JSON.stringify([goal.title, goal.objective, goal.criteria]);
const counts = ({ step }: Goal): boolean => step.kind !== "cancelled" && step.kind !== "superseded";

export function proofOracle({ repo }: World): Oracle {
  const histories = new Map<string, History>();

  function noteApproval(commit: Commit, history: History): void {
    const command = accepted(commit);
    const note = (goal: Goal, approves: boolean, acceptsTests: boolean, acceptsUnshown: boolean): void => {
      const approval = { commit: goal.snapshot?.commit, terms: termsOf(goal), acceptsTests, acceptsUnshown };
      entryIn(history.approvals, goal.id, () => new Map()).set(`${goal.attempt}`, approves ? approval : null);
    };
    for (const goal of commit.before.plan.goals) {
      if (command?.type === "call" && command.fence.goal === goal.id) {
        const { call } = command;
        if (call.tool === "review")
          note(goal, call.verdict === "approve", !!call.acceptedChanges?.includes("tests"), !!call.acceptUnshown);
        if (call.tool === "rule") note(goal, call.ruling === "proceed", false, false);
      }
      const asked = goal.step.kind === "needs_you" && goal.step.question.kind === "accept";
      if (command?.type === "answer" && asked && sentBack(commit, goal.id)) {
        note(
          goal,
          command.accept || /^yes(\s+yes)*$/.test(command.text),
          !!goal.proof?.guarded.length,
          goal.step.question.text.includes("No check fails"),
        );
      }
    }
  }

  function checkLanding(plan: Plan, goal: Goal, oldTip: string, tip: string, history: History): void {
    const { parent, tree } = repo.get(tip);
    const standsOnTip = tip === oldTip || parent === oldTip || (goal.sync && repo.ancestry(tip).has(oldTip));
    assert(standsOnTip, `${goal.id} landed a commit that does not stand on the tip.`);
    assert.equal(goal.snapshot?.commit, tip, `The tip is not ${goal.id}'s work.`);
    assert(!history.landed.has(goal.id), `${goal.id} landed twice.`);
    // A repair has no criterion where no single check failed. It is held to every check of the plan instead.
    const isUsers = goal.sync || goal.isByHand;
    const repaired = goal.title.startsWith("Repair") || isUsers ? goal.otherChecks : [];
    const terms = goal.criteria.length + plan.settings.checks.length + repaired.length;
    assert(terms > 0 || isUsers, `${goal.id} landed with nothing to prove it.`);
    assert(!Object.values(tree).includes(CONFLICT), `${goal.id} landed conflict markers.`);

    const lineage = repo.lineage(tip);
    const approvals = [...(history.approvals.get(goal.id)?.values() ?? [])].filter(
      (approval) => approval && lineage.has(approval.commit) && approval.terms === termsOf(goal),
    );
    const judged = plan.settings.roles.reviewer.length > 0 || goal.criteria.some(({ check }) => check === null);
    const isGitsWork = goal.sync?.merge.isClean && treeId(tree) === goal.sync.merge.tree;
    assert(
      !judged || isGitsWork || approvals.length > 0,
      `${goal.id} landed with no approval of this work on these terms.`,
    );
    if (approvals.some((approval) => approval?.acceptsTests)) history.tests = tree.tests ?? "";

    const meanwhile = history.landings.slice(history.startedAfter.get(goal.id)).map((landing) => landing.goal);
    const others = plan.goals.filter((other) => other.step.kind === "done" && meanwhile.includes(other.id));
    for (const command of [goal, ...others].flatMap(checksOf).concat(repaired, bindingChecks(plan, history))) {
      assert(isTrue(command, tip, history), `${goal.id} landed, though ${command} fails on ${tip}.`);
      const ran = goal.proof?.evidence.some((one) => one.command === command && one.commit === tip);
      assert(ran, `${goal.id} landed, though ${command} was not run on ${tip}.`);
    }
    history.landings.push({ goal: goal.id, commit: tip, checks: [...checksOf(goal), ...plan.settings.checks] });
    history.landed.add(goal.id);
  }

  /** Its own checks, and the plan-wide ones, that pass with the goal's work and were seen to fail without it. */
  function showing(plan: Plan, goal: Goal): string[] {
    const work = repo.tree(goal.snapshot.commit);
    const without = withTestsOnly(repo.tree(goal.base), work);
    const fails = (command: string): boolean =>
      !passes(command, without) || repo.flaked.has(`${command} on ${treeId(without)}`);
    return [...checksOf(goal), ...plan.settings.checks].filter((command) => passes(command, work) && fails(command));
  }

  /** Before its first landing or merge, a goal has shown its change, or somebody has accepted that it cannot. */
  function checkShown(plan: Plan, goal: Goal, history: History): void {
    const isHeld = checksOf(goal).length > 0 && !goal.unchanged && !goal.title.startsWith("Repair");
    const isAccepted = [...(history.approvals.get(goal.id)?.values() ?? [])].some(
      (approval) => approval?.acceptsUnshown && approval.commit === goal.snapshot.commit,
    );
    const isShown = !isHeld || history.excused.has(goal.id) || isAccepted || showing(plan, goal).length > 0;
    assert(isShown, `${goal.id} lands, though no check fails without its change.`);
    history.excused.add(goal.id);
  }

  /** The plan-wide checks, but for those that have failed ever since the base, or hung on it. */
  function bindingChecks(plan: Plan, { landings, hung }: History): string[] {
    const commits = [plan.base, ...landings.map(({ commit }) => commit)];
    const hasPassed = (command: string): boolean => commits.some((commit) => passes(command, repo.tree(commit)));
    return plan.settings.checks.filter((command) => hasPassed(command) && !hung.includes(command));
  }

  function isTrue(command: string, commit: string, { tests }: History): boolean {
    const tree = repo.tree(commit);
    return tree.setup !== "broken" && passes(command, tree) && passes(command, { ...tree, tests });
  }

  return {
    commit(commit): void {
      const { plan: before } = commit.before;
      const { plan } = commit.after;
      if (plan.edition !== before.edition) return;
      const history = entryIn(histories, keyOf(plan), (): History => {
        return {
          tests: "strict",
          landings: [],
          startedAfter: new Map(),
          approvals: new Map(),
          landed: new Set(),
          hung: [],
          excused: new Set(),
          suiteRanOn: new Set(),
        };
      });
      noteApproval(commit, history);
      const command = accepted(commit);
      if (command?.type === "baselined")
        history.hung = command.run.evidence.filter(({ outcome }) => outcome === "timeout").map((one) => one.command);

      const landed = plan.goals.filter(
        ({ id, step }) => step.kind === "done" && goalIn(before, id)?.step.kind !== "done",
      );
      // A goal that changed nothing lands where the tip is, so another may land right after it.
      const landings = plan.landed.slice(before.landed.length);
      const tips = [before.tip, ...landings.map((landing) => landing.commit)];
      const ids = (list: string[]): string => list.toSorted().join();
      assert.equal(ids(landings.map(({ goal }) => goal)), ids(landed.map(({ id }) => id)), "Done goals did not land.");
      assert.equal(plan.tip, tips.at(-1), "The tip moves when a goal is done, and only then.");
      for (const [at, { goal }] of landings.entries())
        checkLanding(plan, goalIn(plan, goal), tips[at], tips[at + 1], history);
      for (const goal of plan.goals) {
        if (sentBack(commit, goal.id) && goal.step.kind === "pending") history.landed.delete(goal.id);
        assert(!history.landed.has(goal.id) || goal.step.kind === "done", `${goal.id} came undone by itself.`);
        if (goalIn(before, goal.id)?.step.kind !== "pending" || goal.step.kind === "pending" || !counts(goal)) continue;
        history.startedAfter.set(goal.id, history.landings.length);
        for (const id of goal.after)
          assert.equal(goalIn(plan, id)?.step.kind, "done", `${goal.id} started before ${id}.`);
      }

      for (const { kind, goal: id, text, data } of commit.entries) {
        if (kind === "final.failed") {
          const named = [...plan.goals.flatMap(checksOf), ...plan.settings.checks, "setup", "tests"];
          assert(
            named.some((name) => text.includes(name)),
            `The final run failed, and no failure is named: ${text}`,
          );
          const repair = plan.goals[before.goals.length];
          const isTold = !repair || repair.toRepair?.length || repair.objective.includes("tests");
          assert(isTold, "A repair goal is told of no failure.");
        }
        const goal = goalIn(plan, id);
        if (!goal) continue;
        const tree = (): Record<string, string> => repo.tree(goal.snapshot?.commit ?? plan.base);
        if (kind === "turn.started" && data.role === "reviewer") {
          for (const command of checksOf(goal))
            assert(passes(command, tree()), `${id} is reviewed while ${command} fails.`);
        }
        if (command?.type === "merged" && kind.match(/^goal.(merged|conflicted)$/))
          checkShown(plan, goalIn(before, id), history);
        if (kind === "goal.landed") checkShown(plan, goal, history);
        const mutes = (): boolean => Boolean(tree().muted) && !repo.tree(goal.base).muted;
        // Where the user's side cannot be set up, or has the test skipped, the merge has not lost it.
        const theirs = goal.sync && repo.tree(goal.sync.commit);
        const isTheirs = theirs && (theirs.muted || theirs.setup === "broken");
        if (kind === "checks.passed" && mutes() && !isTheirs && history.suiteRanOn.has(treeId(repo.tree(goal.base)))) {
          const hasPassed = data.evidence.some((one) => one.command === "suite" && passes("suite", tree()));
          assert(!hasPassed, `${id} passed, though it has the suite skip a test.`);
        }
        if (kind !== "checks.failed") continue;
        const owed = [...checksOf(goal), ...plan.settings.checks, ...history.landings.flatMap(({ checks }) => checks)];
        const broken = tree().setup === "broken" || Object.values(tree()).includes(CONFLICT);
        const fails = broken || owed.some((command) => !passes(command, tree()));
        const isHeld = checksOf(goal).length > 0 && !goal.unchanged && !goal.unshownBecause;
        const without = withTestsOnly(repo.tree(goal.base), tree());
        const isUnshown = isHeld && (without.setup === "broken" || checksOf(goal).every((one) => passes(one, without)));
        assert(fails || isUnshown || mutes(), `${id} was sent back, though no check that binds it fails.`);
      }
      const run = command?.type === "baselined" ? command.run : command?.type === "checked" ? command.proof : null;
      if (run?.evidence.some((one) => one.command === "suite")) history.suiteRanOn.add(treeId(repo.tree(run.commit)));

      if (plan.phase.kind !== "done") return;
      const goals = plan.goals.filter(counts);
      assert(
        goals.length > 0 && goals.every(({ step }) => step.kind === "done"),
        "The plan is done, and a goal is not.",
      );
      for (const command of [...goals.flatMap(checksOf), ...plan.settings.checks]) {
        assert(isTrue(command, plan.tip, history), `The plan is done, though ${command} fails on its tip.`);
      }
    },
  };
}
