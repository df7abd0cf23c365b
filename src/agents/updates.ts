// Reads the session updates of one turn: what goes into the transcript, and what shows that the agent is at work.

import { at, listAt, textAt } from "./json.ts";
import type { Preset } from "./presets/preset.ts";

export type AgentEvent =
  | { kind: "text" | "thought"; text: string; ref?: undefined }
  /** `ref` names the call. "tool" comes once for each, with its title, and so does "failed" if it fails. */
  | { kind: "tool" | "output" | "failed"; text: string; ref: string }
  /** `ref` names the request. "answer" has the name of the option that was chosen, and does not come if none was. */
  | { kind: "permission" | "answer"; text: string; ref: string };

interface ToolCall {
  title: string;
  status: string;
  announced: boolean;
  failed?: true;
  /** Its output so far. Each update repeats all of it. */
  output: string;
}

const LAST_WORDS_CHARACTERS = 1000;
/** A call that has finished is remembered for a late update's sake, but only while few others have finished since. */
const FINISHED_KEPT = { calls: 200, characters: 1 << 20 };

export class TurnUpdates {
  /** The vendor's own sign of a failed turn was seen. */
  failed = false;
  /** The vendor tried a request again, which it does only where it takes the fault for its provider's. */
  retried = false;
  /** The end of what the agent said since its last tool call. For people to read: it decides nothing. */
  lastWords = "";

  readonly #calls = new Map<unknown, ToolCall>();
  /** The size of each finished call's output, oldest first. */
  readonly #finishedSizes = new Map<unknown, number>();
  #finishedSize = 0;
  readonly #preset: Preset | null;
  readonly #emit: (event: AgentEvent) => void;

  constructor(preset: Preset | null, emit: (event: AgentEvent) => void) {
    this.#preset = preset;
    this.#emit = emit;
  }

  get toolRunning(): boolean {
    return [...this.#calls.values()].some((call) => !finished(call));
  }

  titleOf(call: unknown): string | undefined {
    return this.#calls.get(call)?.title;
  }

  /** True if the update shows work. An agent that is stuck can still send usage, status and empty text. */
  read(update: unknown): boolean {
    if (this.#preset?.signalsFailure?.(update)) this.failed = true;
    if (this.#preset?.signalsRetry?.(update)) this.retried = true;
    switch (at(update, "sessionUpdate")) {
      case "agent_message_chunk":
        return this.#readText("text", update);
      case "agent_thought_chunk":
        return this.#readText("thought", update);
      case "tool_call":
      case "tool_call_update":
        return this.#readToolCall(update);
      case "plan":
      case "plan_update":
      case "compaction_update":
      case "compaction_summary_chunk":
        return true;
      default:
        return false;
    }
  }

  #readText(kind: "text" | "thought", update: unknown): boolean {
    const text = textAt(update, "content", "text") ?? "";
    if (kind === "text") this.lastWords = (this.lastWords + text).slice(-LAST_WORDS_CHARACTERS);
    if (text) this.#emit({ kind, text });
    return text.trim() !== "";
  }

  #readToolCall(update: unknown): boolean {
    const id = at(update, "toolCallId");
    const ref = String(id);
    const known = this.#calls.get(id);
    const begins = at(update, "sessionUpdate") === "tool_call";
    // An update may be for a command that an earlier turn left in the background. That one is not waited for.
    const call =
      known && !(begins && finished(known))
        ? known
        : { title: "tool", status: begins ? "pending" : "completed", announced: !begins, output: "" };
    const working = !finished(call);
    this.#calls.set(id, call);
    call.title = textAt(update, "title") ?? call.title;
    if (working) call.status = textAt(update, "status") ?? call.status;

    if (!call.announced && !(call.status === "pending" && lacksInput(update))) {
      call.announced = true;
      this.lastWords = "";
      this.#emit({ kind: "tool", text: call.title, ref });
    }
    const text = this.#preset?.toolOutput?.(update) ?? newOutput(call, update);
    if (text) this.#emit({ kind: "output", text, ref });
    if (!call.failed && at(update, "status") === "failed") {
      call.failed = true;
      this.#emit({ kind: "failed", text: call.title, ref });
    }
    this.#remember(id, call);
    return working || begins;
  }

  #remember(id: unknown, call: ToolCall): void {
    const sizes = this.#finishedSizes;
    this.#finishedSize -= sizes.get(id) ?? 0;
    sizes.delete(id);
    if (!finished(call)) return;
    for (const [oldest, size] of sizes) {
      if (sizes.size < FINISHED_KEPT.calls && this.#finishedSize < FINISHED_KEPT.characters) break;
      this.#finishedSize -= size;
      sizes.delete(oldest);
      this.#forget(oldest);
    }
    sizes.set(id, call.output.length);
    this.#finishedSize += call.output.length;
  }

  #forget(id: unknown): void {
    const call = this.#calls.get(id);
    // V8 holds on to what a busy map has dropped until its next full collection, and outputs can be large.
    if (call) call.output = "";
    this.#calls.delete(id);
  }
}

function finished({ status }: ToolCall): boolean {
  return status !== "pending" && status !== "in_progress";
}

/** While the model is still writing a call's input, the call has at most a folder, and its title is a placeholder. */
function lacksInput(update: unknown): boolean {
  const input = at(update, "rawInput");
  return input instanceof Object && Object.keys(input).every((key) => key === "cwd");
}

function newOutput(call: ToolCall, update: unknown): string {
  // Before a call runs, its content describes it.
  if (call.status === "pending") return "";
  const all = listAt(update, "content")
    .flatMap((item) => textAt(item, "content", "text") ?? [])
    .join("\n");
  if (!all) return "";
  const added = all.startsWith(call.output) ? all.slice(call.output.length) : all;
  call.output = all;
  return added;
}
