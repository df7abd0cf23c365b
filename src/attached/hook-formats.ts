// What a harness sends its hooks, and how it wants to be answered. Claude, Codex and our OpenCode plugin share a form.

import { at, textAt } from "../agents/json.ts";
import type { Context } from "../app/process/context.ts";
import type { Store } from "../store/store.ts";

export interface HookEvent {
  kind: "session" | "prompt" | "before" | "after" | "stop" | "other";
  /** The harness's own name for the event. */
  name: string;
  session: string;
  cwd: string;
  model: string | null;
  tool: string;
  input: unknown;
  response: unknown;
  /** True for a stop that follows one which a hook blocked. */
  again: boolean;
  /** It comes from one of the session's subagents, which has a conversation of its own. */
  subagent: boolean;
}

export type HookAnswer = { context: string } | { deny: string } | { block: string } | { tellUser: string };

const KINDS = new Map<string, HookEvent["kind"]>([
  ["SessionStart", "session"],
  ["UserPromptSubmit", "prompt"],
  ["BeforeAgent", "prompt"],
  ["PreToolUse", "before"],
  ["BeforeTool", "before"],
  ["PostToolUse", "after"],
  ["AfterTool", "after"],
  ["Stop", "stop"],
  ["AfterAgent", "stop"],
]);

export function readEvent(json: unknown): HookEvent {
  const [name, session] = [textAt(json, "hook_event_name"), textAt(json, "session_id")];
  if (!name || !session) throw new Error("The hook's input has no hook_event_name or no session_id.");
  return {
    kind: KINDS.get(name) ?? "other",
    name,
    session,
    cwd: textAt(json, "cwd") ?? process.cwd(),
    model: textAt(json, "model"),
    tool: textAt(json, "tool_name") ?? "",
    input: at(json, "tool_input"),
    response: at(json, "tool_response"),
    again: at(json, "stop_hook_active") === true,
    subagent: Boolean(textAt(json, "agent_id")),
  };
}

/** To allow something, a hook prints nothing: Codex takes a bare "allow" for a hook that failed. */
export function writeAnswer(harness: string, { name: hookEventName }: HookEvent, answer: HookAnswer): object {
  if ("context" in answer) return { hookSpecificOutput: { hookEventName, additionalContext: answer.context } };
  if ("tellUser" in answer) return { systemMessage: answer.tellUser };
  if (harness === "gemini") return { decision: "deny", reason: "deny" in answer ? answer.deny : answer.block };
  if ("block" in answer) return { decision: "block", reason: answer.block };
  return { hookSpecificOutput: { hookEventName, permissionDecision: "deny", permissionDecisionReason: answer.deny } };
}

export interface HookCall {
  context: Context;
  store: Store;
  event: HookEvent;
  /** Cancels the short time limit for reaching the store, so that the hook may take as long as checks do. */
  takeTime(): void;
}
