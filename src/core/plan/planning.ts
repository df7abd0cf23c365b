// How a plan gets its goals: the planner's proposal, a draft that the user edits or sends back, and starting over.

import { Failure } from "../errors.ts";
import { fingerprint } from "../fingerprint.ts";
import { enterStep, resetAllCounters } from "../goal/steps.ts";
import type { CallOf } from "../goal/tool-schemas.ts";
import { markUnread, waitingMessages } from "../steering/messages.ts";
import { bullets, count, paragraphs, thousands } from "../words.ts";
import { ADD_CHECKS, withProposedChecks } from "./add-checks.ts";
import type { PlanChange } from "./change.ts";
import type { CommandOf } from "./commands.ts";
import { createGoals, createPlan, createPlanning, type NewPlan } from "./create.ts";
import { liveGoals } from "./find-goals.ts";
import {
  findCycle,
  type GoalOutline,
  goalIdAt,
  LONGEST_PLANNED,
  type Outline,
  type OutlineNotice,
  withDependencies,
} from "./outline.ts";
import type { Plan, Planning } from "./state.ts";

/** The goals that a proposal gives this plan. Throws BAD_CALL if it cannot be taken. */
export function proposedGoals(plan: Plan, proposal: CallOf<"propose">): GoalOutline[] {
  return plan.planning?.checksOnly ? withProposedChecks(draftOutline(plan).goals, proposal.goals) : outlineOf(proposal);
}

/** Throws BAD_CALL if the order names no goal, or cannot be kept. */
export function outlineOf({ goals }: CallOf<"propose">): GoalOutline[] {
  const refuse = (why: string): never => {
    throw new Failure("BAD_CALL", `Nothing was proposed: ${why} Call again.`);
  };
  const resolve = (name: string | number): string[] => {
    const wanted = String(name).trim().toLowerCase();
    const named = (spell: (title: string, index: number) => string): string[] =>
      goals.flatMap(({ title }, index) => (spell(title, index).toLowerCase() === wanted ? goalIdAt(index) : []));
    const ids = [named((_, index) => goalIdAt(index)), named((title) => title), named((_, index) => `${index + 1}`)];
    const [id, ...others] = ids.find((found) => found.length > 0) ?? [];
    if (others.length > 0) refuse(`"${name}" in \`after\` could be ${[id, ...others].join(" or ")}. Use an id.`);
    if (id || wanted === "none") return id ? [id] : [];
    return refuse(`"${name}" in \`after\` is no goal. Use a goal's title or its id, from G1 to G${goals.length}.`);
  };
  const outlines = goals.map(({ title, objective, criteria, after, unchanged }) => ({
    title,
    objective,
    criteria: criteria.map(({ text, check = null }) => ({ text, check })),
    after: after === undefined || after === null ? null : [...new Set([after].flat().flatMap(resolve))],
    ...(unchanged && { unchanged }),
  }));
  const cycle = findCycle(withDependencies(outlines));
  if (cycle) {
    refuse(`these goals wait for each other: ${cycle.join(" after ")}. One with no \`after\` follows the one before.`);
  }
  return outlines;
}

export function applyProposal(change: PlanChange, planning: Planning, proposal: CallOf<"propose">): void {
  const { plan } = change;
  const { checks = [], assumptions = [], leftOut = [] } = proposal;
  const { checksOnly } = planning;
  const title = checksOnly ? plan.title : proposal.title;
  const before = checksOnly ? planning.proposedChecks : [];
  enterStep(change, planning, { kind: "done" });
  planning.proposedChecks = [...before, ...checks.filter((check) => !planning.usersChecks.includes(check))];
  const all = [...planning.usersChecks, ...planning.proposedChecks];
  setGoals(change, { title, checks: all, goals: proposedGoals(plan, proposal) });
  plan.assumptions = checksOnly ? [...plan.assumptions, ...assumptions] : assumptions;
  const proposes = checksOnly ? "checks for " : "";
  change.log("plan.proposed", null, `The planner proposes ${proposes}${count(plan.goals.length, "goal")}: ${title}`);
  const texts = leftOut.map(({ what, why }) => `The planner left out "${what}". ${why}`);
  // It cannot say that it left out what it was not given.
  if (!checksOnly && plan.brief.text.trim().length > LONGEST_PLANNED)
    texts.push(
      `The brief is over ${thousands(LONGEST_PLANNED)} characters, so the planner got only its start and its end.`,
    );
  const notices = texts.map((text) => ({ kind: "left_out", text }) as const);
  replaceNotices(change, checksOnly ? ["ticked", "reading", "left_out"] : ["ticked"], notices);
  if (plan.phase.kind === "cancelled") return;
  if (plan.acceptProposal) change.log("plan.accepted", null, "The draft was accepted unseen, as you asked.");
  else plan.phase = { kind: "draft" };
}

/** Of the notices about the brief, only those of the `kept` kinds stay beside the new ones. */
function replaceNotices(change: PlanChange, kept: OutlineNotice["kind"][], notices: OutlineNotice[]): void {
  const { plan } = change;
  const all = [...(plan.briefNotices ?? []).filter(({ kind }) => kept.includes(kind)), ...notices];
  if (plan.briefNotices || all.length > 0) plan.briefNotices = all;
  for (const notice of notices) change.log("plan.noticed", null, notice.text, { ...notice, goal: null, paths: [] });
}

function setGoals(change: PlanChange, { title, checks, goals }: Omit<Outline, "context">): void {
  const { plan, now } = change;
  const old = plan.goals;
  plan.title = title;
  plan.settings.checks = [...new Set(checks)];
  plan.goals = createGoals(goals, plan.settings.checks, now);
  plan.red = null;
  // A message that waits goes with its goal, which is known by its title.
  for (const goal of old.filter((each) => waitingMessages(each).length > 0)) {
    const heir = plan.goals.find((each) => each.title === goal.title && each.messages.length === 0);
    if (heir) heir.messages = goal.messages;
    else markUnread(change, goal);
  }
}

export function requireDraft({ id, phase }: Plan): void {
  if (phase.kind === "draft") return;
  throw new Failure("WRONG_STATE", `Plan ${id} is not a draft. \`steadyhand steer\` changes a plan that is under way.`);
}

export function replan(change: PlanChange, { text, checksOnly }: CommandOf<"replan">): void {
  const { plan, now } = change;
  requireDraft(plan);
  plan.planning ??= createPlanning([], now);
  const proposed = plan.planning.proposedChecks;
  plan.planning.usersChecks = plan.settings.checks.filter((check) => !proposed.includes(check));
  // No baseline is owed until a draft is accepted: it would run the commands that the user is sending back.
  plan.red = [];
  // A request for checks forbids any other change, so it must not outlast its draft.
  plan.planning.guidance = [
    ...plan.planning.guidance.filter((each) => each.text !== ADD_CHECKS),
    { from: "user", text },
  ];
  if (checksOnly) plan.planning.checksOnly = true;
  else delete plan.planning.checksOnly;
  plan.phase = { kind: "active" };
  plan.acceptProposal = false;
  change.log("plan.questioned", null, checksOnly ? "You asked for checks." : `You asked for changes: ${text}`, {
    text,
  });
  resetAllCounters(plan.planning);
  enterStep(change, plan.planning, { kind: "planning" });
}

export function redraft(change: PlanChange, text: string, outline: Outline): void {
  const { plan } = change;
  requireDraft(plan);
  if (outline.goals.length === 0) throw new Failure("BAD_BRIEF", "The draft has no goal left. Add one: ## Goal: Title");
  setGoals(change, outline);
  plan.brief = { text, context: outline.context };
  plan.assumptions = [];
  change.log("plan.edited", null, `You edited the draft. It has ${count(plan.goals.length, "goal")}.`);
  replaceNotices(change, ["ticked", "left_out"], outline.notices ?? []);
}

/** The plan's goals as they stand, for an editor or the planner. */
export function draftOutline(plan: Plan): Outline {
  const goals = liveGoals(plan);
  const renamed = (id: string): string => goalIdAt(goals.findIndex((goal) => goal.id === id));
  return {
    title: plan.title,
    context: paragraphs(
      plan.brief.context,
      plan.assumptions.length > 0 && `Assumptions:\n\n${bullets(plan.assumptions)}`,
    ),
    checks: plan.settings.checks,
    goals: goals.map(({ title, objective, criteria, after, follows, unchanged }) => ({
      title,
      objective,
      criteria: criteria.map(({ text, check }) => ({ text, check })),
      after: follows ? null : after.map(renamed),
      ...(unchanged && { unchanged }),
    })),
  };
}

/** Changes whenever the draft would read differently. */
export function draftIdOf(plan: Plan): string {
  return fingerprint([plan.edition, draftOutline(plan)]);
}

/** Nothing of the old plan is left but its ledger. Its epochs go on, so that none of its holders can write again. */
export function replace(change: PlanChange, fresh: NewPlan): void {
  const { plan, now } = change;
  const { id, epoch, edition, tip, branch } = plan;
  const made = createPlan({ ...fresh, id }, now);
  const kept = branch.at === null ? "" : ` What had landed stays on ${branch.name}.`;
  change.log("plan.replaced", null, `Started over.${kept}`, { tip, branch: branch.name });
  delete plan.formerBranches;
  delete plan.startBranch;
  delete plan.startedDirty;
  delete plan.briefNotices;
  Object.assign(plan, made.plan, { epoch, edition: edition + 1 });
  for (const { kind, text, data } of made.entries) change.log(kind, null, text, data);
}
