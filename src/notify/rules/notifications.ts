// Which changes are worth telling a user who is away. It follows from the state before and after, so what was so
// already, as in an imported plan, is no news, and what is no longer so is taken back.

import type { Capacity } from "../../core/capacity/login.ts";
import type { WorkItem } from "../../core/items/state.ts";
import { goalsAndPlanning, isPlanning, liveGoals } from "../../core/plan/find-goals.ts";
import type { Plan } from "../../core/plan/state.ts";
import { MINUTE } from "../../core/time.ts";
import { noticesOf } from "../../core/views/notices.ts";
import { openQuestions, statusOf } from "../../core/views/status.ts";
import { bullets, count, paragraphs } from "../../core/words.ts";

const LONG_WAIT_MS = 15 * MINUTE;

/** It is stored as JSON, and may only gain optional members. */
export interface Notification {
  kind: "question" | "draft" | "done" | "paused" | "wait" | "login" | "pull_request" | "test";
  plan: string | null;
  goal: string | null;
  title: string;
  text: string;
  /** What the user can run about it. */
  command: string | null;
  /** Of the pull request or the issue that it is about. */
  url?: string;
  /** When a wait ends. */
  until?: number;
  /** The login that is signed out, and how its files looked then. */
  login?: { id: string; stamp: string; fix?: string };
}

/** Something that is so, for as long as a state has one with the same `topic`. */
export interface OpenTopic {
  topic: string;
  notification: Notification;
}

export interface News {
  raised: OpenTopic[];
  /** Topics that nobody needs to hear of any more. */
  settled: string[];
}

export function newsOfPlan(before: Plan | undefined, after: Plan, now: number): News {
  return before ? between(openTopicsOf(before), openTopicsOf(after), now) : { raised: [], settled: [] };
}

export function newsOfItem(before: WorkItem | undefined, after: WorkItem, plan: Plan | null, now: number): News {
  return between(before ? openTopicsOfItem(before, plan) : [], openTopicsOfItem(after, plan), now);
}

export function newsOfLogin(id: string, before: Capacity, after: Capacity, now: number): News {
  return between(signedOut(id, before), signedOut(id, after), now);
}

/** A wait comes up again after each refused try. It is told once, until some work has been done. */
export function isToldOnce({ kind }: Notification): boolean {
  return kind === "wait";
}

function between(before: OpenTopic[], after: OpenTopic[], now: number): News {
  const worthTelling = ({ notification: { until } }: OpenTopic): boolean =>
    until === undefined || until - now >= LONG_WAIT_MS;
  const told = new Set(before.filter(worthTelling).map(({ topic }) => topic));
  const stillOpen = new Set(after.map(({ topic }) => topic));
  return {
    raised: after.filter((open) => worthTelling(open) && !told.has(open.topic)),
    settled: before.map(({ topic }) => topic).filter((topic) => !stillOpen.has(topic)),
  };
}

type Said = Pick<Notification, "kind" | "title" | "text" | "command"> & Partial<Notification>;

function openTopic(about: readonly unknown[], said: Said): OpenTopic {
  return { topic: JSON.stringify([said.kind, ...about]), notification: { plan: null, goal: null, ...said } };
}

function titled({ title }: Pick<Plan, "title">, is: string): string {
  return `${title.replace(/[.:]$/, "")} ${is}`;
}

function openTopicsOf(plan: Plan): OpenTopic[] {
  const questions = openQuestions(plan).map(({ goal, text, command, about }) =>
    openTopic(about, { kind: "question", plan: plan.id, goal, title: titled(plan, "needs you"), text, command }),
  );
  return [...questions, ...ofPhase(plan)];
}

function notices(plan: Plan): string | false {
  const { length } = noticesOf(plan);
  return length > 0 && `Read its ${count(length, "notice")} before you merge.`;
}

function ofPhase(plan: Plan): OpenTopic[] {
  const { id, phase } = plan;
  const one = (kind: Said["kind"], is: string, text: string, verb: string, more: Partial<Said> = {}): Said => ({
    kind,
    plan: id,
    title: titled(plan, is),
    text,
    command: `steadyhand ${verb} ${id}`,
    ...more,
  });
  const goals = (): string => bullets(liveGoals(plan).map((goal) => `${goal.id} ${goal.title}`));
  switch (phase.kind) {
    case "done": {
      const text = paragraphs(`Its work is on ${plan.branch.name}.`, goals(), notices(plan));
      return [openTopic([], one("done", "is done", text, "report"))];
    }
    case "paused":
      return phase.cause
        ? [openTopic([phase.cause.code, plan.budget], one("paused", "has paused", phase.cause.message, "status"))]
        : [];
    case "draft": {
      if (!plan.planning || isPlanning(plan)) return [];
      const text = paragraphs(`The planner proposes ${count(liveGoals(plan).length, "goal")}:`, goals());
      return [openTopic([], one("draft", "is ready to accept", text, "accept"))];
    }
    case "active": {
      const all = goalsAndPlanning(plan);
      const unserved = all.find(({ wait }) => wait?.kind === "worker")?.wait;
      if (unserved) return [openTopic(["worker", plan.epoch], one("wait", "is waiting", unserved.text, "status"))];
      const [first] = all.flatMap(({ wait }) => (wait?.kind === "time" ? wait : [])).sort((a, b) => a.until - b.until);
      if (!first || statusOf(plan, true) !== "waiting") return [];
      const progress = [plan.edition, plan.landed.length, all.reduce((sum, { counters }) => sum + counters.turns, 0)];
      return [openTopic(progress, one("wait", "is waiting", first.text, "status", { until: first.until }))];
    }
    case "cancelled":
      return [];
  }
}

function openTopicsOfItem({ issue, pull, phase, problem }: WorkItem, plan: Plan | null): OpenTopic[] {
  const url = pull?.url ?? issue?.url;
  const one = (about: string, is: string, text?: string): OpenTopic =>
    openTopic([about], {
      kind: "pull_request",
      plan: plan?.id ?? null,
      title: titled(plan ?? issue ?? { title: "" }, is),
      text: paragraphs(text, url),
      command: plan && `steadyhand status ${plan.id}`,
      url,
    });
  // Once the pull request is over, its start is no news any more.
  const standing = {
    open: pull && one("opened", "has a pull request"),
    merged: one("merged", "is merged"),
    closed: one("closed", "was closed without a merge"),
    refused: "why" in phase && one("refused", "was not taken", phase.why),
    stopped: "why" in phase && one("stopped", "has stopped", phase.why),
    cancelled: null,
  }[phase.kind];
  return [standing || [], problem === null ? [] : one("problem", "is held up", problem)].flat();
}

function signedOut(id: string, { standing }: Capacity): OpenTopic[] {
  if (standing.kind !== "signed_out") return [];
  const { stamp, fix } = standing;
  const text = `The login ${id} is signed out, and no turn starts on it.`;
  const command = "steadyhand agents";
  return [
    openTopic([stamp], { kind: "login", title: "A login has expired", text, command, login: { id, stamp, fix } }),
  ];
}
