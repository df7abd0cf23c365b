import { expect, test } from "vitest";
import { claimed } from "./support.ts";

test("a checkout that serves a goal of one plan is refused to another plan", async () => {
  const { s } = await claimed();
  await s.call("plan", { brief: "# Later\n\n## Goal: Wait\n\nCheck: `true`" });

  expect(await s.call("claim", { plan: "later" })).toMatch(/^LEASE_HELD.*in use for G1 of greet/);
});
