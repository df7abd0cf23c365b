// Anthropic's Messages API, which Claude and OpenCode both call, each with its own tools.

import { at, listAt, textAt } from "../../../src/agents/json.ts";
import { type Dialect, type HistoryItem, INPUT_TOKENS, OUTPUT_TOKENS } from "./dialect.ts";
import type { Action } from "./script.ts";

type ToolUse = (action: Exclude<Action, { say: string }>) => [name: string, input: object];

export const claude: Dialect = messages((action) => {
  if ("write" in action) return ["Write", { file_path: action.write, content: action.content }];
  if ("shell" in action) return ["Bash", { command: action.shell, ...action.options }];
  return [`mcp__steadyhand__${action.tool}`, action.input];
});

export const opencode: Dialect = messages((action) => {
  if ("write" in action) return ["write", { filePath: action.write, content: action.content }];
  if ("shell" in action) return ["bash", { command: action.shell, description: "Run a command" }];
  return [`steadyhand_${action.tool}`, action.input];
});

function messages(toolUse: ToolUse): Dialect {
  return {
    path: /\/messages$/,
    read: (body) => ({
      model: textAt(body, "model") ?? "",
      hasTools: listAt(body, "tools").length > 0,
      history: listAt(body, "messages").flatMap(readMessage),
    }),
    reply(action: Action, id: string, model: string): object[] {
      const [name, input] = "say" in action ? [] : toolUse(action);
      const [content_block, delta, stop_reason] =
        "say" in action
          ? [{ type: "text", text: "" }, { type: "text_delta", text: action.say }, "end_turn"]
          : [
              { type: "tool_use", id: `toolu_${id}`, name, input: {} },
              { type: "input_json_delta", partial_json: JSON.stringify(input) },
              "tool_use",
            ];
      const usage = { input_tokens: INPUT_TOKENS, output_tokens: 0 };
      const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage };
      return [
        { type: "message_start", message },
        { type: "content_block_start", index: 0, content_block },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: OUTPUT_TOKENS } },
        { type: "message_stop" },
      ];
    },
    error: (status) => ({
      type: "error",
      error: { type: status === 401 ? "authentication_error" : "api_error", message: `Scripted ${status}.` },
    }),
  };
}

function readMessage(message: unknown): HistoryItem[] {
  if (at(message, "role") === "assistant") return ["model"];
  if (at(message, "role") !== "user") return [];
  // Text beside a tool's result is the agent's own reminder, not a prompt.
  const results = listAt(message, "content").filter((block) => at(block, "type") === "tool_result");
  return results.length > 0 ? results.map((block) => ({ result: textOf(block) })) : [{ prompt: textOf(message) }];
}

function textOf(holder: unknown): string {
  const blocks = listAt(holder, "content").flatMap((block) => textAt(block, "text") ?? []);
  return textAt(holder, "content") ?? blocks.join("\n");
}
