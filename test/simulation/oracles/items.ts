// Work items: nothing is doubled, only proven work is pushed, only maintainers are heard, and every one of them is.

import assert from "node:assert/strict";
import type { Tracker } from "../model/forge.ts";
import { FOLLOW_UPS } from "../model/item-worker.ts";
import type { World } from "../world.ts";
import { accepted, type Oracle } from "./oracle.ts";

/** In all that an outsider or a bot writes, but for the issue as it was labelled. */
export const UNTRUSTED = "untrusted";

function assertDistinct(values: string[], what: string): void {
  const doubled = values.find((value, index) => values.indexOf(value) !== index);
  assert(doubled === undefined, `${what} was made twice: ${doubled}.`);
}

export function itemsOracle(world: World, tracker: Tracker): Oracle {
  const proven = new Set<string>();
  const rounds = new Map<string, number>();
  /** All that items have given their plans. */
  const heard: string[] = [];
  return {
    commit(commit): void {
      const { id, after } = commit;
      const command = accepted(commit);
      if (after.plan.phase.kind === "done") proven.add(`${id} ${after.plan.tip}`);
      if (command?.type !== "followUp" && command?.type !== "answer") return;
      heard.push(JSON.stringify(command));
      if (command.type === "answer") return;
      rounds.set(id, command.question ? 1 : (rounds.get(id) ?? 0) + 1);
      assert(rounds.get(id) <= FOLLOW_UPS, `${id} passed its bound on rounds with no question.`);
      assert.equal(commit.before.plan.phase.kind, "done", `A round of ${id} began while it was at work.`);
    },

    async end(): Promise<void> {
      for (const { plan, commit } of tracker.pushes)
        assert(proven.has(`${plan} ${commit}`), `${commit} was pushed unproven.`);
      const said = [...heard, ...[...world.plans.values()].map(({ plan }) => plan.brief.text)];
      assert(!said.some((text) => text.includes(UNTRUSTED)), "An outsider's or a bot's words reached a plan.");
      assertDistinct(
        tracker.issues.flatMap(({ pull }) => pull?.branch ?? []),
        "A pull request",
      );
      for (const jobs of tracker.jobs.values())
        assertDistinct(
          jobs.map(({ name, summary }) => name + summary),
          "A status",
        );

      const items = await world.observer.items.list();
      assert.equal(items.filter(({ plan }) => plan).length, world.plans.size, "A plan has no item.");
      for (const { number, remarks, events, isPull } of tracker.issues) {
        const ours = remarks.filter(({ body, author }) => body.startsWith("<!--") && author.login === "me");
        assertDistinct(
          ours.map(({ body }) => (isPull ? body.split("\n")[0] : "on the issue")),
          "A comment",
        );
        const labellings = events.filter(({ kind, actor }) => kind === "labelled" && actor.login === "mate");
        const own = items.filter(({ issue }) => issue.number === number);
        assert(own.length <= labellings.length, `Issue ${number} has more items than a maintainer labelled it.`);
        assert(own.filter(({ phase }) => !("at" in phase)).length <= 1, `Issue ${number} has two items at once.`);
      }

      for (const { plan: id, pull, phase, head, issue, problem } of items.filter((item) => item.plan)) {
        const { plan } = world.latest(id);
        const { pull: there, remarks = [] } = pull ? tracker.at(pull.number) : {};
        if (there && there.state !== "open")
          assert.equal(phase.kind, there.state, `${id} missed its pull request's end.`);
        if (phase.kind !== "open") continue;
        const { isOpen, labels } = tracker.at(issue.number);
        assert(isOpen && labels.length > 0, `${id} goes on for an issue that calls for no work.`);
        assert.equal(problem, null);
        if (plan.tip === plan.base) continue;
        assert.equal(tracker.branches.get(head?.branch), plan.tip, `${id}'s pull request lacks its work.`);
        const { conflicts } = await world.repo.mirror.merge(tracker.branches.get("main"), plan.tip);
        assert.deepEqual(conflicts, [], `${id}'s pull request was left with a conflict.`);
        for (const { id: asked, body, thread } of remarks.filter((one) => one.body.startsWith("Request"))) {
          const taken = heard.filter((text) => text.includes(body));
          assert.equal(taken.length, 1, `"${body}" was taken up ${taken.length} times.`);
          const isReply = (one) => one.id > asked && one.thread?.id === thread?.id && one.body.includes(" reply:");
          assert(taken[0].includes('"answer"') || remarks.some(isReply), `"${body}" got no reply.`);
        }
      }
    },
  };
}
