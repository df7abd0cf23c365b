import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claimed, harness } from "./support.ts";

test("the hook loads the shell reader and tree-sitter for a shell write, and not for an edit", async () => {
  const { w } = await claimed();
  const [spy, log] = [join(w.home, "spy.cjs"), join(w.home, "loaded.txt")];
  writeFileSync(
    spy,
    `const fs = require("node:fs");
    const read = fs.readFileSync;
    fs.readFileSync = (path, ...rest) => {
      if (/dist.*\\.js$/.test(path)) fs.appendFileSync(${JSON.stringify(log)}, read(path));
      return read(path, ...rest);
    };`,
  );
  const loadsToDeny = async (tool_name: string, tool_input: object): Promise<boolean[]> => {
    writeFileSync(log, "");
    const env = { NODE_OPTIONS: `--require ${JSON.stringify(spy)}` };
    const answer = await harness(w, "second").hook("PreToolUse", { tool_name, tool_input }, env);
    expect(answer.hookSpecificOutput.permissionDecision).toBe("deny");
    const code = readFileSync(log, "utf8");
    return [code.includes("heredoc_body"), code.includes("_ts_parser_")];
  };
  expect(await loadsToDeny("Write", { file_path: "a" })).toEqual([false, false]);
  expect(await loadsToDeny("Bash", { command: "cat <<A; rm a\ntext\nA" })).toEqual([true, true]);
});
