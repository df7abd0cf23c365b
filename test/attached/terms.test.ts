import { expect, test } from "vitest";
import { claimed } from "./support.ts";

test("a holder is told when its goal is changed", async () => {
  const { w, s } = await claimed();
  expect(
    await w.cli("steer", "reword", "G1", "--objective", "Greet in French.", "--reason", "Asked for."),
  ).toMatchObject({ code: 0 });
  expect(JSON.stringify(await s.hook("PostToolUse"))).toContain("Greet in French.");
});
