import { expect, test } from "vitest";
import { describeUsage } from "../../src/discord/words.ts";

test("a window's use is shown in percent", () => {
  const windows = [{ name: "weekly", used: 0.42, resetsAt: null }];
  expect(describeUsage([{ name: "a", state: "ready", tried: true, blocked: null, windows }])).toContain("42% used");
});
