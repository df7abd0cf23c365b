import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claimed } from "./support.ts";

test("while the config cannot be read, a report is taken with all that the config holds or names masked", async () => {
  const { w, s } = await claimed({ env: { CHAT: "the-named-value" } });
  const path = join(w.home, "config.json");
  const good = readFileSync(path);
  writeFileSync(path, '{ "parallel" "url": "https://hooks.test/held", "tokenEnv": "CHAT"');
  w.write({ "hello.txt": "hello\n" });

  const summary = "Saw https://hooks.test/held and the-named-value in tokenEnv.";
  expect(await s.call("report", { status: "progress", summary })).toContain("G1 is with you");
  w.write({ "hello.txt": "hello again\n" });
  await s.call("hand_off");

  writeFileSync(path, good);
  const log = JSON.stringify(await w.log());
  expect(log).not.toMatch(/hooks\.test|the-named-value/);
  expect(log).toMatch(/Saw \[secret\] and \[secret\] in tokenEnv.*Handed over mid-way.*plan\.handed_over/);
});
