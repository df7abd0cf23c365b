// Stands in for `t3 thread list`. It counts the runs in runs.json of its --base-dir. Modes: fail, hang, gate, old (a
// build without these flags), silent (exit 3), and prose. Like T3 Code, it refuses acting variables that do not fit.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { behave, log } from "./shared.mjs";

const [text, flag] = [{ type: "string" }, { type: "boolean" }];
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { status: { ...text, multiple: true }, subagents: flag, limit: text, json: flag, "base-dir": text },
});
if (positionals.join(" ") !== "thread list" || !values.json) process.exit(64);
const { T3CODE_ACTING_SENDER: sender, T3CODE_ACTING_FOR: user, T3CODE_ACTING_FOR_ACCUSATIVE: accusative } = process.env;
const isName = (name = "") => /^.{1,64}$/.test(name) && !/[\p{Cc}\p{Cf}\p{Co}]/u.test(name);
const isUnnamed = !user && !accusative && (!sender || sender === "delegace");
if (!isUnnamed && !(sender === "buddy" && isName(user) && isName(accusative || user))) {
  console.log(JSON.stringify({ error: { code: "invalid_request" } }));
  process.exit(1);
}
log("count");
const mode = await behave("t3");
if (mode === "old") process.exit(2);

const runs = JSON.parse(readFileSync(join(values["base-dir"], "runs.json"), "utf8"));
const found = runs.filter(({ status, subagent }) => values.status.includes(status) && (values.subagents || !subagent));
console.log(mode === "prose" ? "No threads." : JSON.stringify({ total: found.length }));
process.exitCode = mode === "silent" ? 3 : 0;
