import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claimed } from "./support.ts";

test("while the config cannot be read a report is refused, and a hand-off still saves the work", async () => {
  const { w, s } = await claimed();
  const path = join(w.home, "config.json");
  const good = readFileSync(path);
  writeFileSync(path, "{");
  w.write({ "hello.txt": "hello\n" });

  const refusal = await s.call("report", { status: "progress", summary: "Unmasked words." });
  expect(refusal).toMatch(/^BAD_CONFIG.*Nothing was reported.*config\.json/s);
  await s.call("hand_off");

  writeFileSync(path, good);
  const log = JSON.stringify(await w.log());
  expect(log).not.toContain("Unmasked words.");
  expect(log).toMatch(/Handed over mid-way.*plan\.handed_over/);
});
