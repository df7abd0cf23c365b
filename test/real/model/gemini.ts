// Google's Gemini API, with Gemini CLI's tools.

import { at, listAt, textAt } from "../../../src/agents/json.ts";
import { type Dialect, type HistoryItem, INPUT_TOKENS, OUTPUT_TOKENS } from "./dialect.ts";
import type { Action } from "./script.ts";

export const gemini: Dialect = {
  path: /:streamGenerateContent$/,
  read: (body, path) => ({
    model: /models\/(.*):/.exec(path)?.[1] ?? "",
    hasTools: listAt(body, "tools", "0", "functionDeclarations").length > 0,
    history: listAt(body, "contents").flatMap(readContent),
  }),
  reply: (action) => [
    {
      candidates: [{ content: { role: "model", parts: [partFor(action)] }, finishReason: "STOP" }],
      usageMetadata: {
        promptTokenCount: INPUT_TOKENS,
        candidatesTokenCount: OUTPUT_TOKENS,
        totalTokenCount: INPUT_TOKENS + OUTPUT_TOKENS,
      },
    },
  ],
  error: (status) => ({ error: { code: status, message: `Scripted ${status}.` } }),
};

function partFor(action: Action): object {
  const call = (name: string, args: object): object => ({ functionCall: { name, args } });
  if ("say" in action) return { text: action.say };
  if ("write" in action) return call("write_file", { file_path: action.write, content: action.content });
  if ("shell" in action) return call("run_shell_command", { command: action.shell, ...action.options });
  return call(`mcp_steadyhand_${action.tool}`, action.input);
}

function readContent(content: unknown): HistoryItem[] {
  if (at(content, "role") === "model") return ["model"];
  const parts = listAt(content, "parts");
  const results = parts.flatMap((part) => at(part, "functionResponse", "response") ?? []);
  if (results.length > 0)
    return results.map((result) => ({ result: textAt(result, "output") ?? JSON.stringify(result) }));
  return [{ prompt: parts.flatMap((part) => textAt(part, "text") ?? []).join("\n") }];
}
