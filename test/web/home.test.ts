// Home answers what waits, and what the user types is bound to what they saw and is never lost.

import { join } from "node:path";
import { expect, test } from "vitest";
import { ONE_GOAL, until } from "../support/world.ts";
import { button, field, link, losingReply, sees, workspace } from "./browser.ts";
import { keptDrafts } from "./drafts.ts";

const dialog = (page) => page.getByRole("dialog");
const region = (page, name) => page.getByRole("region", { name, exact: true });

/** Until the result is called, the page learns nothing new of plans, as over a slow connection. */
async function holdReads(page) {
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(/\/api\/(plans|unfinished)/, async (route) => {
    if (route.request().method() === "GET") await released;
    await route.continue();
  });
  return release;
}

test("Home has all that waits however old, and an answer reaches only the question that was read", async () => {
  const { w, server, tab, plan, chat } = await workspace({
    owner: (t) => {
      const question = ["Which language?", "May I delete the old files?", "Anything else?"][t.n - 1];
      if (question) return t.report("blocked", question);
      t.write("hello.txt");
    },
  });
  await plan(ONE_GOAL);
  const asking = await chat();
  await server.post(`/sessions/${asking}/turns`, { text: "Time it, but ask me first." });
  for (let n = 0; n < 50; n += 5) {
    const bury = async (k) => {
      const { json } = await server.post("/plans", { repo: w.repo, brief: `## Goal: Newer ${n + k}` });
      await Promise.all([server.post(`/plans/${json.id}/cancel`), chat()]);
    };
    await Promise.all([0, 1, 2, 3, 4].map(bury));
  }
  await server.when("/unfinished", ({ plans, chats }) => plans[0].questions.length + chats.length === 2);
  expect((await server.get("/plans")).items.map(({ id }) => id)).not.toContain("greet");
  expect((await server.get("/sessions")).items.map(({ id }) => id)).not.toContain(asking);

  const page = await tab("/");
  const needs = region(page, "Needs you");
  await sees(needs, "Which language?");
  await sees(needs, "Time it, but ask me first.");
  expect(await page.locator(".side .count").innerText()).toBe("2");
  await until(async () => (await page.title()) === "(2) Home · steadyhand");
  await page.keyboard.press("Control+k");
  const options = await page.getByRole("option").allInnerTexts();
  expect(options.slice(0, 2)).toEqual([expect.stringMatching(/^Greet\s+Needs you/), expect.stringMatching(/^Time it/)]);
  await page.keyboard.press("Escape");

  const box = field(needs, "Your answer");
  await box.fill("Yes, in French");
  await page.reload();
  expect(await box.inputValue()).toBe("Yes, in French");

  const release = await holdReads(page);
  await server.post("/plans/greet/answer", { text: "In Czech" });
  await server.when("/plans/greet", ({ questions }) => questions[0]?.text.includes("delete"));
  await button(needs, "Answer").click();
  await sees(needs.getByRole("alert"), "That question is no longer open.");
  expect(await box.inputValue()).toBe("Yes, in French");
  release();
  await sees(needs, "May I delete the old files?");
  await sees(region(page, "You wrote this for a question that is no longer open"), "Yes, in French");
  expect(await box.inputValue()).toBe("");
  await button(needs, "Use it for this one").click();
  expect(await box.inputValue()).toBe("Yes, in French");
  await box.fill("No, keep them");
  await losingReply(page, server, () => box.press("Control+Enter"));
  await sees(needs, "Anything else?");
  await until(async () => (await keptDrafts(page)).length === 0);
  await box.fill("Half a thought");
  await server.post("/plans/greet/answer", { text: "No" });
  await server.when("/plans/greet", ({ status }) => status === "done");
  const answers = (await w.log("--plan", "greet")).filter(({ kind }) => kind === "question.answered");
  expect(answers.map(({ data }) => data.answer)).toEqual(["In Czech", "No, keep them", "No"]);
  await until(async () => (await page.locator(".side .count").innerText()) === "1");
  await sees(region(page, "Ready to merge"), "Greet");
  await sees(region(page, "Ready to merge"), "Half a thought");
  await button(page, "Discard").click();
  expect(await keptDrafts(page)).toEqual([]);

  await page.keyboard.press("Control+k");
  await page.keyboard.type("gree");
  await page.getByRole("option", { name: "Greet" }).waitFor();
  await page.keyboard.press("Enter");
  await sees(page.locator(".head"), "Ready to merge");
  w.git("merge", "-q", "steadyhand/greet");
  expect((await server.get("/unmerged")).items).toEqual([]);
});

test("a repository that is offered while the cursor is in the field gives way to what is typed", async () => {
  const { w, tab } = await workspace();
  const page = await tab("/new");
  const repo = page.locator("[name=repo]");
  let answer = () => {};
  const mayAnswer = new Promise((resolve) => {
    answer = resolve;
  });
  await page.route("**/api/repos*", (route) => mayAnswer.then(() => route.continue()));
  await page.reload();
  await repo.click();
  answer();
  await until(async () => (await repo.inputValue()) === w.repo);
  await page.keyboard.type("/other");
  expect(await repo.inputValue()).toBe("/other");
});

test("every form keeps what was typed, and an edit or an acceptance is bound to its draft", async () => {
  const { w, server, tab } = await workspace({
    roles: { planner: "c", reviewer: null },
    planner: (t) => t.propose([{ title: "Be kind", objective: "Do it.", criteria: [{ text: "It reads well." }] }]),
  });
  const other = join(w.root, "other");
  w.git("clone", "-q", w.repo, other);
  w.write({ "../other/README.md": "Not committed.\n" });
  const page = await tab("/new");
  const repo = page.locator("[name=repo]");
  /** Goes away and comes back, then reloads, and gives what the fields hold after each. */
  const survives = async (open, fields) => {
    const values = async () => {
      await open?.();
      return Promise.all(fields.map((each) => each.inputValue()));
    };
    await page.evaluate(() => history.pushState(null, "", "/persona"));
    await field(page, "Tone").waitFor();
    await page.goBack();
    const back = await values();
    await page.reload();
    expect(await values()).toEqual(back);
    return back;
  };

  await repo.fill(other);
  await field(page, "Brief").fill(ONE_GOAL);
  expect(await survives(null, [repo, field(page, "Brief")])).toEqual([other, ONE_GOAL]);
  await button(page, "Make a draft").click();
  await sees(page, /You had uncommitted changes.*Work starts from HEAD \(\w{7}\), without them/);
  await page.goBack();
  expect([await repo.inputValue(), await field(page, "Brief").inputValue()]).toEqual([other, ""]);

  await link(page, "Tips").click();
  await repo.selectOption(other);
  const tip = field(page, "A tip of your own");
  await tip.fill("Use pnpm.");
  expect(await survives(null, [page.locator("select"), tip])).toEqual([other, "Use pnpm."]);
  await page.route("**/api/tips", (route) => route.abort(), { times: 1 });
  await tip.press("Enter");
  await page.getByRole("alert").waitFor();
  const [asked] = await Promise.all([page.waitForResponse("**/api/requests/*"), page.reload()]);
  expect([await asked.json(), await tip.inputValue()]).toEqual([{ carriedOut: false }, "Use pnpm."]);
  await losingReply(page, server, () => tip.press("Enter"));
  await page.reload();
  await sees(page.locator(".entry"), "Use pnpm.");
  await until(async () => (await tip.inputValue()) === "");

  await page.goto("/plans/greet");
  const steer = () => button(page, "Steer").click();
  await steer();
  await field(page, "Title").fill("Wave");
  await button(page, "Add a criterion").click();
  await field(page, "Criterion").last().fill("It waves.");
  await field(page, "Reason").fill("Friendly.");
  const typed = [field(page, "Title"), field(page, "Criterion").nth(1), field(page, "Reason")];
  expect(await survives(steer, typed)).toEqual(["Wave", "It waves.", "Friendly."]);
  await losingReply(page, server, () => button(page, "Apply").click());
  await button(dialog(page), "Not now").click();
  await until(async () => !(await keptDrafts(page)).some((name) => name.startsWith("steer")));
  await link(page, "Wave").waitFor();
  await sees(page, "There is no reviewer, so you will be asked to judge the criterion with no check.");

  const edit = () => button(page, "Edit as a brief").click();
  const brief = field(dialog(page), "Brief");
  const mine = "# Mine\n\n## Goal: My own goal\n";
  await edit();
  await brief.fill(mine);
  expect(await survives(edit, [brief])).toEqual([mine]);
  await server.post("/plans/greet/replan", { text: "Kinder" });
  await server.when("/plans/greet", ({ status, goals }) => status === "draft" && goals[0].title === "Be kind");
  await button(page, "Save").click();
  await sees(dialog(page).getByRole("alert"), "The draft has changed since you read it.");
  expect(await brief.inputValue()).toBe(mine);
  await page.reload();
  await sees(region(page, "Your edit of an earlier draft"), "My own goal");
  await edit();
  const proposed = await brief.inputValue();
  expect(proposed).toContain("Be kind");
  await brief.fill(proposed.replace("Be kind", "Be kinder"));
  await button(page, "Save").click();
  await link(page, "Be kinder").waitFor();
  await button(page, "Discard").click();
  expect(await keptDrafts(page)).toEqual(["brief.repo", "tips.repo"]);

  const release = await holdReads(page);
  await server.request("PUT", "/plans/greet/draft", { text: "## Goal: Unseen\n\n- So. Check: `true`\n" });
  await button(page, "Accept and start").click();
  await sees(dialog(page), "The draft has changed since you read it.");
  release();
  expect((await server.get("/plans/greet")).status).toBe("draft");
});
