// A webhook's address stays away from the agents, and out of what they say.

import { expect, test } from "vitest";
import { UNCONFINED } from "../support/world.ts";
import { notifyWorld, SECRET, to, webhook } from "./support.ts";

test("an agent gets no webhook's address, and cannot repeat one from the config", async () => {
  const [named, written] = [await webhook(), await webhook()];
  const targets = { named: { type: "webhook", urlEnv: "HOOK" }, written: to(written) };
  const owner = (t) => t.report("blocked", t.read(`${t.control}/../home/config.json`));
  // Confined, it could not read the config at all.
  const config = { notify: { targets }, ...UNCONFINED };
  const w = notifyWorld({ targets }, { env: { HOOK: named.url }, owner, config });
  await w.run();

  expect(w.turns()[0].env).not.toHaveProperty("HOOK");
  expect(named.taken()[0].text).toContain('"url":"[secret]"');
  expect(JSON.stringify(await w.log())).not.toContain(SECRET);
});
