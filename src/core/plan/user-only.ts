// What only the user may do. A plan's own agents have a shell, so they can run any command that the user can.

import { Failure } from "../errors.ts";
import type { Actor, UserCommand } from "./commands.ts";

type Request = UserCommand | { type: "merge"; by: Actor };

const WHAT: Record<Request["type"], string> = {
  accept: "accept a draft",
  resume: "resume a plan",
  budget: "change a budget",
  pause: "pause a plan",
  cancel: "cancel a plan",
  handOver: "hand a plan over",
  replan: "change a plan",
  redraft: "change a plan",
  replace: "change a plan",
  steer: "change a plan",
  say: "talk to a goal",
  note: "write in the ledger",
  answer: "answer a question",
  releaseClaims: "release a claim",
  sync: "sync a plan",
  followUp: "follow a pull request",
  submit: "hand in changes",
  merge: "merge a plan",
};

/** `decide` asks this of every command. So does whatever must act before it has one, such as opening an editor. */
export function requireUser({ type, by, budget = {} }: Pick<Request, "type" | "by"> & { budget?: object }): void {
  if (by !== "agent") return;
  const what = type === "resume" && Object.keys(budget).length > 0 ? "change a budget" : WHAT[type];
  const advice = type === "steer" ? "Say what you need" : "If you are blocked, say so";
  throw new Failure("USER_ONLY", `Only the user can ${what}. ${advice} with your steadyhand tool.`);
}
