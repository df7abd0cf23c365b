// A budget through the page, and the notifications that did not arrive.

import { expect, test } from "vitest";
import { ONE_GOAL } from "../support/world.ts";
import { button, field, link, sees, workspace } from "./browser.ts";

test("a budget is set, raised at its pause and lifted, and the notification that failed is shown", async () => {
  const { w, server, tab } = await workspace({
    owner: async (t) => {
      await t.update({ sessionUpdate: "usage_update", used: 1, size: 9, cost: { amount: 1.5, currency: "USD" } });
      t.write("hello.txt");
    },
    reviewer: (t) => t.gate("review").then(() => t.approve()),
  });
  w.configure({ notify: { targets: { pager: { type: "command", command: "exit 7" } } } });
  await server.post("/plans", { repo: w.repo, brief: ONE_GOAL });
  const page = await tab("/plans/greet");
  const [head, dialog] = [page.locator(".head"), page.getByRole("dialog")];
  const cost = page.getByLabel("US dollars in all");
  const plan = () => server.get("/plans/greet");

  await button(page, "Budget").click();
  await cost.fill("1");
  await field(page, "Time from now").fill("soon");
  await button(page, "Start with this budget").click();
  await sees(dialog.getByRole("alert"), "The length of time");
  await field(page, "Time from now").fill("2h");
  await page.keyboard.press("Enter");
  await sees(page, "The plan has cost $1.50, and its budget is $1.00.");
  await sees(head, "Budget: $1.00 · until");
  const { until } = (await plan()).budget;

  await server.when("/undelivered", ({ items }) => items[0]?.state === "failing");
  await page.reload();
  const undelivered = page.getByRole("region", { name: "Notifications that were not delivered" });
  await sees(undelivered, /pager Delivery failed:.*7/);
  await link(page, "steadyhand").click();
  await page.getByRole("region", { name: "Needs you" }).waitFor();
  await sees(undelivered, "A pause");
  await page.goBack();

  await button(page, "Resume").click();
  expect(await cost.inputValue()).toBe("3");
  await cost.fill("1.25");
  await button(page, "Resume with this budget").click();
  await sees(dialog.getByRole("alert"), "That budget is used up too");
  await cost.fill("4");
  await button(page, "Resume with this budget").click();
  await w.reached("review");
  await dialog.waitFor({ state: "detached" });
  expect(await plan()).toMatchObject({ status: "running", budget: { cost: 4, until } });

  await button(page, "Pause").click();
  await sees(head, "Paused");
  await button(page, "Budget").click();
  await cost.fill("");
  await page.getByLabel("Tokens in all").fill("500000");
  await page.getByLabel("Lift the time limit").check();
  await button(page, "Save").click();
  await sees(head, "Budget: 500K tokens");
  expect(await plan()).toMatchObject({ status: "paused", budget: { tokens: 500_000, cost: null, until: null } });
});
