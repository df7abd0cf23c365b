// What a hook does while some goal is claimed: keeps the claim alive, brings news, and keeps other sessions out.

import { readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { at } from "../agents/json.ts";
import { describeParty, partyOf } from "../core/goal/attached-claims.ts";
import { goalOf } from "../core/plan/find-goals.ts";
import type { AttachedParty } from "../core/plan/state.ts";
import { paragraphs } from "../core/words.ts";
import type { Store } from "../store/store.ts";
import { type Claimed, findClaims } from "./claims.ts";
import type { HookAnswer, HookCall, HookEvent } from "./hook-formats.ts";
import { takePendingMessages } from "./pending-messages.ts";
import { sessionIn, sessionPhrase } from "./session-id-text.ts";

export async function answerHook(call: HookCall): Promise<HookAnswer | null> {
  const { store, event } = call;
  const claims = await findClaims(call.context.home, store);
  // The answer to a claim names our session, which is how the harness's own is first tied to it.
  const joining =
    event.kind === "after" && /steadyhand.*claim$/.test(event.tool)
      ? sessionIn(JSON.stringify(event.response) ?? "")
      : undefined;
  const isThis = ({ session, harnessSession }: AttachedParty): boolean =>
    joining ? session === joining : harnessSession === event.session;
  const own = claims.find(({ goal }) => partyOf(goal, isThis));
  const party = own && partyOf(own.goal, isThis);
  if (own && party && joining && isBorrowed(own.holder, party, event))
    return {
      context: paragraphs("That steadyhand session is not yours, so you hold nothing.", await whoHolds(store, own)),
    };
  if (own && party) {
    const told = { harnessSession: event.session, model: event.subagent ? null : event.model };
    const { plan } = await store.plans.attached(own.plan.id, own.goal.id, party.session, { kind: "introduce", told });
    if (event.kind !== "before")
      return answerParty(call, { ...own, plan, goal: goalOf(plan, own.goal.id) }, party.session);
  }
  const others = claims.filter((claim) => claim !== own);
  if (event.kind === "before") return keepOut(call, others);
  const here = event.kind === "session" && others.find(({ checkout }) => isInside(event.cwd, checkout));
  if (!here) return null;
  const [holds, goal] = [await whoHolds(store, here), await describeGoal(store, here)];
  return { context: paragraphs(holds, "If you take it, this is what you are told:", goal) };
}

/** A denial names the holder's session, and to claim under that name is no way round `force`. */
function isBorrowed(holder: AttachedParty, party: AttachedParty, { session, input }: HookEvent): boolean {
  const other = party === holder && holder.harnessSession !== null && holder.harnessSession !== session;
  return other && at(input, "session") === holder.session && at(input, "force") !== true;
}

async function answerParty(call: HookCall, claimed: Claimed, session: string): Promise<HookAnswer | null> {
  const { store, event } = call;
  if (event.kind === "stop")
    return session === claimed.holder.session ? (await import("./stop.ts")).answerStop(call, claimed) : null;
  if (event.kind === "other" || event.subagent) return null;
  if (event.kind === "session") {
    const reminder = `${sessionPhrase(session)} Give it as \`session\` to steadyhand's tools.`;
    return { context: paragraphs(reminder, await describeGoal(store, claimed)) };
  }
  const moment = event.kind === "prompt" ? "start" : "middle";
  const news = await takePendingMessages(store, claimed.plan.id, claimed.goal, session, moment, call.takeTime);
  return news ? { context: news } : null;
}

async function describeGoal(store: Store, { plan, goal }: Claimed): Promise<string> {
  const { attachedPrompt } = await import("../worker/prompts/render.ts");
  return attachedPrompt({ store }, plan, goal);
}

async function keepOut({ store, event }: HookCall, others: Claimed[]): Promise<HookAnswer | null> {
  // Until a hook has seen the holder, any session may be it.
  const known = others.filter(({ holder }) => holder.harnessSession !== null);
  if (known.length === 0) return null;
  const paths = await (await import("./writes.ts")).pathsWritten(event.tool, event.input, event.cwd);
  const hit = known.find(({ checkout }) => paths.some((path) => isInside(path, checkout)));
  if (!hit) return null;
  const lost = hit.goal.attachment?.history.some(({ harnessSession }) => harnessSession === event.session);
  return { deny: paragraphs(lost && "Your claim was taken over.", await whoHolds(store, hit)) };
}

async function whoHolds({ holders }: Store, { plan, goal, holder, checkout }: Claimed): Promise<string> {
  const take = (await holders.lives(holder.session))
    ? "If the user wants this session to take the goal, call steadyhand's `claim` with `force`."
    : "That claim has run out, so steadyhand's `claim` takes the goal over.";
  return (
    `steadyhand: ${describeParty(holder)} holds ${goal.id} of the plan ${plan.id}, and every change in ${checkout} counts ` +
    `as its work, so this session may not write there. ${take} Otherwise use another worktree, have the holder name ` +
    `you as a delegate, or have the user run \`steadyhand release ${goal.id} --plan ${plan.id}\`.`
  );
}

function isInside(path: string, folder: string): boolean {
  for (let part = resolved(path); `${part}/`.startsWith(`${folder}/`); part = dirname(part)) {
    if (part === folder) return true;
    if (isWorktree(part)) break;
  }
  return false;
}

/** Harnesses make their linked worktrees inside the checkout, and each is a checkout of its own. */
function isWorktree(folder: string): boolean {
  try {
    return /\/worktrees\/[^/]+\s*$/.test(readFileSync(join(folder, ".git"), "utf8"));
  } catch {
    return false;
  }
}

/** Through links, also for a file that does not exist yet. */
function resolved(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return dirname(path) === path ? path : join(resolved(dirname(path)), basename(path));
  }
}
