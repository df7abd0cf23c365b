// The page says what a merge takes and what has been merged, and reaches a merge when the user's branch has moved.

import { expect, test } from "vitest";
import { ONE_GOAL } from "../support/world.ts";
import { button, field, link, sees, workspace } from "./browser.ts";

const head = (page) => page.locator(".head");
const dialog = (page) => page.getByRole("dialog");
const region = (page, name) => page.getByRole("region", { name, exact: true });

async function goalsUnder(page, name) {
  const list = dialog(page).getByRole("list", { name });
  await list.waitFor();
  return list.getByRole("listitem").allInnerTexts();
}

const goal = (title, after) => `## Goal: ${title}\n\nAfter: ${after}\n\n- So. Check: \`test -f ${title}\`\n\n`;

test("a part of a plan is merged as the dialog says, and a cancelled plan counts all its goals", async () => {
  const { w, server, tab, plan } = await workspace({
    roles: { reviewer: null },
    owner: async (t) => {
      if (t.goal === "G3") return t.report("blocked", "Which way?");
      if (t.goal === "G1") await t.gate("first");
      t.write(t.goal === "G1" ? "One" : "Two");
    },
  });
  const goals = goal("One", "none") + goal("Two", "none") + goal("Three", "G1, G2");
  await plan(`# Three\n\nCheck: \`test -f Three\`\n\n${goals}`);
  const page = await tab("/plans/three");
  await sees(region(page, "Notices"), "test -f Three has failed since before the plan began");
  await sees(head(page), "1 of 3 goals done");
  w.open("first");
  await sees(page, "Which way?");
  await button(page, "Cancel").click();
  await button(page, "Cancel the plan").click();
  await sees(head(page), "Cancelled");
  await sees(head(page), "2 of 3 goals done");
  expect((await server.get("/plans")).items).toMatchObject([{ done: 2, total: 3 }]);

  await button(page, "Merge").click();
  expect(await goalsUnder(page, "from steadyhand/three into main")).toEqual(["G1 One", "G2 Two"]);
  expect(await goalsUnder(page, "Not in this merge")).toEqual(["G3 Three"]);
  await dialog(page).getByLabel("Up to and including").selectOption("G2");
  await sees(dialog(page).getByRole("list", { name: "Not in this merge" }), "One");
  expect(await goalsUnder(page, "into main")).toEqual(["G2 Two"]);
  await page.reload();

  // The page is kept from learning of the switch.
  await button(page, "Merge").click();
  await goalsUnder(page, "into main");
  const seen = await server.get("/plans/three/merge?through=G1");
  await page.route("**/merge?*", (route) => route.fulfill({ json: seen }));
  w.git("switch", "-qc", "other");
  await button(dialog(page), "Merge").click();
  await sees(dialog(page).getByRole("alert"), "other is checked out now, not main");
  w.git("switch", "-q", "main");

  w.commit({ mine: "x\n" });
  await dialog(page).getByLabel("Commits").selectOption("rebase");
  await button(dialog(page), "Merge").click();
  expect(await goalsUnder(page, "main now has these goals")).toEqual(["G1 One", "G2 Two"]);
  expect(await goalsUnder(page, "Not in this merge")).toEqual(["G3 Three"]);
  expect(w.git("ls-tree", "--name-only", "main")).toBe("One\nREADME.md\nTwo\nmine");
  expect([w.git("rev-list", "--count", "main"), w.git("rev-list", "--merges", "main")]).toEqual(["4", ""]);
  expect(w.git("rev-list", "--count", "other")).toBe("1");
});

test("a plan whose branch has moved into a conflict is synced and squashed, and then looks merged", async () => {
  const { w, tab } = await workspace({
    roles: { reviewer: null },
    owner: (t) => t.write("hello.txt", t.goal === "G1" ? "hello\n" : "hello, both\n"),
  });
  await w.run(ONE_GOAL.replace("\n\n", "\n\nCheck: `test -s hello.txt`\n\n"));
  w.commit({ "hello.txt": "mine\n" });
  const page = await tab("/");
  const row = (group) => region(page, group).getByRole("link", { name: "Greet" });
  await row("Ready to merge").click();
  await sees(region(page, "Notices"), "main has moved on, by 1 commit");
  await sees(head(page), "Ready to merge");
  await sees(page, "Already failing on the base: test -s hello.txt.");

  await button(page, "Sync").click();
  const from = field(page, "Branch to bring in");
  expect(await from.inputValue()).toBe("main");
  w.git("branch", "old", "HEAD^");
  await from.fill("old");
  await from.press("Enter");
  await sees(dialog(page), "Nothing is new on old.");
  await page.reload();

  await button(page, "Merge").click();
  await button(dialog(page), "Merge").click();
  await sees(dialog(page), "The branches conflict");
  await button(page, "Sync with main").click();
  await button(dialog(page), "Sync").click();
  await sees(head(page), "2 of 2 goals done");
  await sees(head(page), "Ready to merge");
  await button(page, "Sync").waitFor({ state: "detached" });

  await button(page, "Merge").click();
  await dialog(page).getByLabel("Commits").selectOption("squash");
  await field(page, "Commit message (optional)").fill("Greet them both");
  await button(dialog(page), "Merge").click();
  await sees(dialog(page), "main now has this work");
  expect(w.git("log", "--format=%s", "main")).toBe("Greet them both\nBy the user\nBy the user");
  expect(w.git("show", "main:hello.txt")).toBe("hello, both");
  await page.keyboard.press("Escape");
  await sees(head(page), "Merged into main");
  await link(page, "steadyhand").click();
  await sees(row("Finished"), "Merged into main");

  w.git("reset", "-q", "--hard", "HEAD^");
  await page.reload();
  await row("Ready to merge").waitFor();
});
