// The page shows a plan's issue and pull request, and the issues that were not taken.

import { expect, test } from "vitest";
import { openStore } from "../../src/store/store.ts";
import { link, sees, workspace } from "./browser.ts";

const SITE = "https://forge.invalid/acme/app";
const issue = (number, title) => ({ key: `#${number}`, number, url: `${SITE}/issues/${number}`, title });

test("work items show with their links", async () => {
  const { w, tab } = await workspace();
  const { id, repoId, tip } = (await w.run()).json;
  const store = await openStore(w.home, { create: false, url: null });
  await store.items.create({ id: "a/1", repoId, remote: "origin", plan: id, issue: issue(1, "Greet") });
  await store.items.create({
    id: "b/1",
    repoId,
    remote: "origin",
    plan: null,
    issue: issue(2, "<b>Edited</b>"),
    refusal: "It was edited.",
  });

  const home = await tab("/");
  await sees(home, "<b>Edited</b>");
  expect(await link(home, "Issue #2").getAttribute("href")).toBe(`${SITE}/issues/2`);
  await sees(home, "Issue #1");

  const page = await tab(`/plans/${id}`);
  await sees(page, "Issue #1");
  const pull = { number: 3, url: `${SITE}/pull/3`, base: "main" };
  await store.items.commit("a/1", { type: "delivered", commit: tip, pull, head: { remote: "origin", branch: "b" } });
  const { item } = await store.items.takeLease("a/1", "test");
  const ci = { commit: tip, jobs: [{ name: "lint", state: "red", onBase: "red" }] };
  await store.items.commit("a/1", { type: "sawCi", ci, epoch: item.epoch });
  await store.close();
  await sees(page, "CI fails");
  await sees(page, "fails on main too");
  expect(await link(page, "Pull request #3").getAttribute("href")).toBe(pull.url);
});
