import { join } from "node:path";
import { expect, test } from "vitest";
import { openSqlite } from "../../src/system/sqlite.ts";
import { claimed, harness } from "./support.ts";

test("a checkout that serves a goal of one plan is refused to another plan, unless the first is damaged", async () => {
  const { w, s } = await claimed();
  await s.call("plan", { brief: "# Later\n\n## Goal: Wait\n\nCheck: `true`" });

  expect(await s.call("claim", { plan: "later" })).toMatch(/^LEASE_HELD.*in use for G1 of greet/);

  const file = openSqlite(join(w.home, "store.db"), {});
  file.exec("update plans set state = '{' where id = 'greet'");
  file.close();
  expect(await harness(w, "second").call("claim", { plan: "later" })).toContain("session is");
  expect(await harness(w, "third").edit()).toContain("holds G1 of the plan later");
});
