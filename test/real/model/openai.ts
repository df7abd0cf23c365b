// OpenAI's Responses API, with Codex's tools.

import { at, listAt, textAt } from "../../../src/agents/json.ts";
import { type Dialect, type HistoryItem, INPUT_TOKENS, OUTPUT_TOKENS } from "./dialect.ts";
import type { Action } from "./script.ts";

export const codex: Dialect = {
  path: /\/responses$/,
  read: (body) => ({
    model: textAt(body, "model") ?? "",
    hasTools: [body, ...listAt(body, "input")].some((holder) => listAt(holder, "tools").length > 0),
    history: listAt(body, "input").flatMap(readItem),
  }),
  reply(action: Action, id: string): object[] {
    const item = { id: `item_${id}`, ...itemFor(action, `call_${id}`) };
    const usage = {
      input_tokens: INPUT_TOKENS,
      output_tokens: OUTPUT_TOKENS,
      total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
    };
    const text =
      "say" in action
        ? [
            { type: "response.output_item.added", item: { ...item, content: [] } },
            { type: "response.output_text.delta", item_id: item.id, delta: action.say },
          ]
        : [];
    return [
      { type: "response.created", response: { id: `resp_${id}` } },
      ...text,
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: `resp_${id}`, usage } },
    ];
  },
  error: (status) => ({ error: { type: "server_error", message: `Scripted ${status}.` } }),
};

function itemFor(action: Action, call_id: string): object {
  if ("say" in action)
    return { type: "message", role: "assistant", content: [{ type: "output_text", text: action.say }] };
  if ("write" in action) {
    const lines = action.content.replace(/\n$/, "").replace(/^/gm, "+");
    const input = `*** Begin Patch\n*** Add File: ${action.write}\n${lines}\n*** End Patch\n`;
    return { type: "custom_tool_call", call_id, name: "apply_patch", input };
  }
  const call =
    "shell" in action
      ? { name: "exec_command", arguments: JSON.stringify({ cmd: action.shell, login: false, ...action.options }) }
      : { name: action.tool, namespace: "mcp__steadyhand", arguments: JSON.stringify(action.input) };
  return { type: "function_call", call_id, ...call };
}

function readItem(item: unknown): HistoryItem[] {
  const text = (key: string): string =>
    textAt(item, key) ??
    listAt(item, key)
      .flatMap((part) => textAt(part, "text") ?? [])
      .join("\n");
  if (textAt(item, "type")?.endsWith("_call_output")) return [{ result: text("output") }];
  if (at(item, "role") === "user") return [{ prompt: text("content") }];
  return at(item, "role") === "assistant" ? ["model"] : [];
}
