// Secrets that only steadyhand needs, outside the turns of a plan.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claimed } from "../attached/support.ts";
import { world } from "../support/world.ts";

const BOT_TOKEN = "made-up.bot-token";
const DISCORD = { tokenEnv: "BUTLER", channel: "123", users: ["456"], apiUrl: "http://127.0.0.1:9/api" };

test("an agent that is asked for its version gets no Discord token", async () => {
  const w = world({ env: { BUTLER: BOT_TOKEN, HEADER: `Bot ${BOT_TOKEN}`, PLAIN: "kept" } });
  w.configure({ discord: DISCORD, agents: { nosy: { command: "sh", args: ["-c", 'export -p > "$CONTROL/env"'] } } });
  expect(await w.cli("agents")).toMatchObject({ code: 0 });

  const given = readFileSync(join(w.control, "env"), "utf8");
  expect(given).toMatch(/PLAIN=.?kept/);
  expect(given).not.toContain(BOT_TOKEN);
});

test("an attached session's report is stored without the secrets of the home and its config", async () => {
  const [apiToken, agentKey, webhook] = ["made-up-api-token", "made-up-agent-key", "http://127.0.0.1:9/made-up-hook"];
  const { w, s } = await claimed({
    env: { BUTLER: BOT_TOKEN },
    config: {
      discord: DISCORD,
      agents: { keyed: { command: "sh", env: { VENDOR_API_KEY: agentKey } } },
      notify: { targets: { team: { type: "webhook", url: webhook } } },
    },
  });
  writeFileSync(join(w.home, "token"), `${apiToken}\n`);
  await s.call("report", { status: "progress", summary: `Saw ${[apiToken, agentKey, webhook, BOT_TOKEN].join(" ")}` });

  expect(JSON.stringify(await w.log()).match(/Saw [^"]*/)?.[0]).toContain("Saw [secret] [secret] [secret] [secret]");
});
