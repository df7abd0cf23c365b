// The page leads with what a goal's checks show.

import { expect, test } from "vitest";
import * as sum from "../support/sum-project.ts";
import { link, sees, workspace } from "./browser.ts";

const BRIEF = "# Sum\n\n## Goal: Add negative numbers\n\n- They are added. Check: `node --test`\n";

test("a goal names the tests that fail without it, and its hints", async () => {
  const { w, tab } = await workspace({
    files: sum.PROJECT,
    owner: sum.writes(sum.SPECIAL_CASE),
    limits: { probes: 1 },
  });
  expect((await w.run(BRIEF)).code).toBe(0);
  const page = await tab("/plans/sum");
  await sees(page, "1 test fails without this change");

  await link(page, /Add negative numbers/)
    .first()
    .click();
  await sees(page, "adds a negative number");
  await sees(page.locator(".entry"), "Fails without the change");
  await sees(page.locator(".finding"), "sum.js:2");
});

test("a hollow test is said to show nothing", async () => {
  const { w, tab } = await workspace({
    files: sum.PROJECT,
    owner: sum.writes(sum.HOLLOW_TEST),
    limits: { failedChecks: 1 },
  });
  expect((await w.run(BRIEF)).code).toBe(3);
  const page = await tab("/plans/sum/goals/G1");
  await sees(page, "Its checks pass with or without this change");
  await sees(page.locator(".entry"), "Passes either way");
});
