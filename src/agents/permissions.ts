// Reads an agent's request for permission, gets it an answer, and tells the transcript of both.

import { randomUUID } from "node:crypto";
import type { PermissionOptionKind } from "@agentclientprotocol/sdk";
import type { Permission } from "../core/chat/state.ts";
import { at, listAt, textAt } from "./json.ts";
import type { AgentEvent, TurnUpdates } from "./updates.ts";

export type PermissionRequest = Omit<Permission, "chosen">;

/** Resolves with the chosen option's id, or null for none. Must not reject. */
export type AskPermission = (request: PermissionRequest) => Promise<string | null>;

/** With nobody to `ask`, it is granted. */
export async function answerPermission(
  request: unknown,
  updates: TurnUpdates,
  ask: AskPermission | undefined,
  emit: (event: AgentEvent) => void,
): Promise<string | null> {
  const [id, title, options] = [randomUUID(), describeCall(at(request, "toolCall"), updates), optionsOf(request)];
  emit({ kind: "permission", text: title, ref: id });
  const chosen = ask && options.length > 0 ? await ask({ id, title, options }) : grant(options);
  const option = options.find((each) => each.id === chosen);
  if (option) emit({ kind: "answer", text: option.name, ref: id });
  return chosen;
}

/** A request may name a call by its id alone, and a title need not have the command that would be run. */
function describeCall(call: unknown, updates: TurnUpdates): string {
  const title = textAt(call, "title") || updates.titleOf(at(call, "toolCallId")) || "Use a tool";
  const command = textAt(call, "rawInput", "command");
  return command && !title.includes(command) ? `${title}\n${command}` : title;
}

export function optionsOf(request: unknown): Permission["options"] {
  return listAt(request, "options").flatMap((option) => {
    const [id, name, kind] = ["optionId", "name", "kind"].map((key) => textAt(option, key));
    return id ? { id, name: name || id, kind: kind ?? "" } : [];
  });
}

/** Option ids differ by vendor; kinds do not. "Once" comes first because "always" is written to the user's settings. */
export function grant(options: Permission["options"]): string | null {
  const ofKind = (wanted: PermissionOptionKind): string | undefined => options.find(({ kind }) => kind === wanted)?.id;
  return ofKind("allow_once") ?? ofKind("allow_always") ?? null;
}
