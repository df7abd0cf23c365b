// The programs that doctor and the persona start get none of the secrets that only steadyhand needs.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkAgents } from "../../src/harness/doctor/agents.ts";
import { trustedByCodex } from "../../src/harness/doctor/codex-trust.ts";
import { applyPersona } from "../../src/persona/apply.ts";
import { openSqlite } from "../../src/system/sqlite.ts";
import { machine, writeAll } from "./machine.ts";

/** They are only in the context, so this process connects to none of them. */
const SECRETS = {
  BOT: "token-of-the-bot-0123456789",
  HOOK: "http://127.0.0.1/hook-0123456789",
  STEADYHAND_DATABASE_URL: "postgres://me:password-0123456789@127.0.0.1/plans",
};

function withPersona(m, context) {
  writeAll(m.home, { "persona.json": '{"name":"Ada"}' });
  return applyPersona(context, { waitSeconds: 0 });
}

function refreshHermes(m, context) {
  m.write({ ".hermes/SOUL.md": "" });
  const db = openSqlite(m.path(".hermes/state.db"), {});
  db.exec("create table sessions as select 'a' as id, null as ended_at, null as end_reason, 'old' as system_prompt");
  db.close();
  return withPersona(m, context);
}

function renameT3(m, context) {
  const start = `{ path=${m.root}/bin/t3 ; argv[]=${m.root}/bin/t3 serve --base-dir ${m.user} ; ignore_errors=no }`;
  const text = `#!/bin/sh\necho ActiveState=active\necho 'ExecStart=${start}'\n`;
  m.write({ "userdata/settings.json": '{"providerInstances": {"ada": {"config": {"commandPath": "hermes"}}}}' });
  writeAll(m.root, { "bin/systemctl": { text, mode: 0o755 } });
  return withPersona(m, context);
}

test.each([
  ["codex", {}, (_, context) => trustedByCodex(context, "hook")],
  ["mine", { agents: { mine: { command: "mine" } }, roles: { owner: "mine" } }, (_, context) => checkAgents(context)],
  ["hermes", { persona: { hermesSoul: true } }, refreshHermes],
  ["t3", { persona: { t3: true } }, renameT3],
])("%s gets neither Discord's token, a webhook's address nor the database's", async (program, more, start) => {
  const m = machine();
  const seen = join(m.root, "seen.json");
  const text = `#!${process.execPath}\nrequire("fs").writeFileSync(${JSON.stringify(seen)}, JSON.stringify(process.env));`;
  writeAll(m.root, { [`bin/${program}`]: { text, mode: 0o755 } });
  const discord = { tokenEnv: "BOT", channel: "123", users: ["456"] };
  const notify = { targets: { hook: { type: "webhook", urlEnv: "HOOK" } } };
  writeAll(m.home, { "config.json": JSON.stringify({ discord, notify, confine: { writable: [m.root] }, ...more }) });
  const env = { ...m.env, ...SECRETS, PATH: `${m.root}/bin:${m.env.PATH}`, ORDINARY: "kept" };

  await start(m, { cwd: m.root, home: m.home, env });
  const given = JSON.parse(readFileSync(seen, "utf8"));
  expect(given.ORDINARY).toBe("kept");
  expect(Object.keys(SECRETS).filter((name) => name in given)).toEqual([]);
});
