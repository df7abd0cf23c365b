// What a hook does while some goal is claimed: keeps the claim alive, delivers messages, and denies others' writes.

import { readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { at } from "../agents/json.ts";
import { describeParty, partyOf } from "../core/goal/attached-claims.ts";
import { goalOf } from "../core/plan/find-goals.ts";
import type { AttachedParty } from "../core/plan/state.ts";
import { paragraphs } from "../core/words.ts";
import type { Store } from "../store/store.ts";
import { type ClaimedGoal, findClaims, findSessionId, sessionIdSentence } from "./claims.ts";
import type { HookAnswer, HookCall, HookEvent } from "./hook-formats.ts";
import { takePendingMessages } from "./pending-messages.ts";

export async function answerHook(call: HookCall): Promise<HookAnswer | null> {
  const { store, event } = call;
  const claims = await findClaims(call.context.home, store);
  // The result of `claim` holds our session id. Seeing it here links that id to the harness's own session id.
  const joining =
    event.kind === "after" && /steadyhand.*claim$/.test(event.tool)
      ? findSessionId(JSON.stringify(event.response) ?? "")
      : undefined;
  const isThis = ({ session, harnessSession }: AttachedParty): boolean =>
    joining ? session === joining : harnessSession === event.session;
  const own = claims.find(({ goal }) => partyOf(goal, isThis));
  const party = own && partyOf(own.goal, isThis);
  if (own && party && joining && usesHoldersId(own.holder, party, event))
    return {
      context: paragraphs(
        "That steadyhand session is not yours, so you hold nothing.",
        await describeHolder(store, own),
      ),
    };
  if (own && party) {
    const told = { harnessSession: event.session, model: event.subagent ? null : event.model };
    const { plan } = await store.plans.attached(own.plan.id, own.goal.id, party.session, { kind: "introduce", told });
    if (event.kind !== "before")
      return answerParty(call, { ...own, plan, goal: goalOf(plan, own.goal.id) }, party.session);
  }
  const others = claims.filter((claim) => claim !== own);
  if (event.kind === "before") return denyWrites(call, others);
  const here = event.kind === "session" && others.find(({ checkout }) => isInside(event.cwd, checkout));
  if (!here) return null;
  const [holds, goal] = [await describeHolder(store, here), await describeGoal(store, here)];
  return { context: paragraphs(holds, "If you take it, this is what you are told:", goal) };
}

/** Whether another session claimed with the holder's id, which a denial shows, to take the goal without `force`. */
function usesHoldersId(holder: AttachedParty, party: AttachedParty, { session, input }: HookEvent): boolean {
  const other = party === holder && holder.harnessSession !== null && holder.harnessSession !== session;
  return other && at(input, "session") === holder.session && at(input, "force") !== true;
}

async function answerParty(call: HookCall, claimed: ClaimedGoal, session: string): Promise<HookAnswer | null> {
  const { store, event } = call;
  if (event.kind === "stop")
    return session === claimed.holder.session ? (await import("./stop.ts")).answerStop(call, claimed) : null;
  if (event.kind === "other" || event.subagent) return null;
  if (event.kind === "session") {
    const reminder = `${sessionIdSentence(session)} Give it as \`session\` to steadyhand's tools.`;
    return { context: paragraphs(reminder, await describeGoal(store, claimed)) };
  }
  const moment = event.kind === "prompt" ? "start" : "middle";
  const messages = await takePendingMessages(store, claimed.plan.id, claimed.goal, session, moment, call.takeTime);
  return messages ? { context: messages } : null;
}

async function describeGoal(store: Store, { plan, goal }: ClaimedGoal): Promise<string> {
  const { attachedPrompt } = await import("../worker/prompts/render.ts");
  return attachedPrompt({ store }, plan, goal);
}

async function denyWrites({ store, event }: HookCall, others: ClaimedGoal[]): Promise<HookAnswer | null> {
  // Until a hook has learned the holder's harness session, this caller may be the holder, so it is not denied.
  const known = others.filter(({ holder }) => holder.harnessSession !== null);
  if (known.length === 0) return null;
  const paths = await (await import("./writes.ts")).pathsWritten(event.tool, event.input, event.cwd);
  const hit = known.find(({ checkout }) => paths.some((path) => isInside(path, checkout)));
  if (!hit) return null;
  const lost = hit.goal.attachment?.history.some(({ harnessSession }) => harnessSession === event.session);
  return { deny: paragraphs(lost && "Your claim was taken over.", await describeHolder(store, hit)) };
}

async function describeHolder({ holders }: Store, { plan, goal, holder, checkout }: ClaimedGoal): Promise<string> {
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

/** The path with its symbolic links resolved, also for a file that does not exist yet. */
function resolved(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return dirname(path) === path ? path : join(resolved(dirname(path)), basename(path));
  }
}
