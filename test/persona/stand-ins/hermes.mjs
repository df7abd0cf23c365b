// Stands in for `hermes sessions repair-prompts`. Modes, for all conversations or as `hermes-<id>` for one: fail, hang,
// gate, lie (says "cleared" and does nothing), rebuild, delete, grumble (clears, and exits with 1), and wreck (the store).

import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { behave, log } from "./shared.mjs";

const args = process.argv.slice(2);
const id = args[2];
if (args.join(" ") !== `sessions repair-prompts ${id} --apply --json`) process.exit(64);
log(`clear ${id}`);
const mode = (await behave(`hermes-${id}`)) || (await behave("hermes"));

const path = join(process.env.HERMES_HOME, "state.db");
const driver = Number.parseInt(process.versions.node, 10) >= 22 ? "better-sqlite3" : "better-sqlite3-node20";
const db = new (createRequire(import.meta.url)(driver))(path);
const column = db.prepare("select name from pragma_table_info('sessions') where name like 'system%'").pluck().get();
if (mode === "delete") db.prepare("delete from sessions where id = ?").run(id);
else if (mode !== "lie" && column)
  db.prepare(`update sessions set ${column} = ? where id = ?`).run(mode === "rebuild" ? "built anew" : null, id);
db.close();
if (mode === "wreck") writeFileSync(path, "This is no database any more.");
console.log(JSON.stringify({ id, status: "cleared" }));
process.exitCode = mode === "grumble" ? 1 : 0;
