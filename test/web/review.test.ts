// Reviewing one goal that took several rounds. The tests follow it in order, from its first review to a send-back.

import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CHANGES, ROUND } from "../../src/http/review-schemas.ts";
import { serve } from "../support/serve.ts";
import * as sum from "../support/sum-project.ts";
import { until, world } from "../support/world.ts";
import { button, drawn, field, link, losingReply, PNG, profile, sees, visit } from "./browser.ts";

const BRIEF = `# Sum

Check: \`test -f never\`

## Goal: Add negative numbers

- They are added. Check: \`node --test\`
- It has a logo. Check: \`cat logo.png > "$STEADYHAND_ARTIFACTS/shot.png"\`
`;
const GOAL = "/plans/sum/goals/G1";

const notes = (...above) => [...above, ...Array.from({ length: 900 }, (_, n) => `note ${n + 1}`), ""].join("\n");
const TURNS = [
  { files: sum.REAL_TEST, summary: "All finished, and every test passes.", commitMessage: "Test negative numbers" },
  {
    files: {
      ...sum.SPECIAL_CASE,
      "package.json": '{"scripts": {"test": "node --test test"}}\n',
      "a.txt": "first\n",
      "notes.txt": notes(),
      "z.txt": "Helo, world\n",
    },
    summary: "Mended.",
    commitMessage: "Add negative numbers\n\nThe sign was dropped.",
  },
  { files: { "notes.txt": notes("one more", "two more"), "z.txt": "A title\n\nHello, world\n" }, summary: "Tidied." },
  { files: { "a.txt": "second\n" }, summary: "As you asked." },
];

async function owner(t) {
  // The final run waives nothing, so the plan gets a goal to repair that check.
  if (t.goal !== "G1") return t.report("blocked");
  const { files, ...report } = JSON.parse(t.read(`${t.control}/turns`))[t.n - 1];
  if (t.n > 2) await t.gate(`turn${t.n}`);
  for (const [path, text] of Object.entries(files)) t.write(path, text);
  if (t.n === 2) t.sh("printf x >> logo.png");
  await t.call("report", { status: "done", ...report });
}

async function reviewer(t) {
  const findings = [
    { path: "./notes.txt", line: 500, text: "This note is wrong." },
    { path: "z.txt", line: 1, text: "Mind the spelling." },
  ];
  if (t.n === 1) return t.call("review", { verdict: "revise", summary: "Two things.", findings });
  await t.gate("review");
  await t.approve(["package.json", "test/sum.test.js"]);
}

const cleanUps = [];
const finished = (cleanUp) => cleanUps.unshift(cleanUp);
let [w, server, page] = [];
beforeAll(async () => {
  w = world({
    files: { ...sum.PROJECT, "logo.png": PNG },
    owner,
    reviewer,
    limits: { probes: 1 },
    finished,
  });
  w.write({ "../control/turns": JSON.stringify(TURNS) });
  server = await serve(w);
  await server.post("/plans", { repo: w.repo, brief: BRIEF });
  await server.post("/plans/sum/accept", {});
  page = await (await profile(server, { finished })).tab("/");
  await w.reached("turn3");
}, 300_000);
afterAll(async () => {
  for (const cleanUp of cleanUps) await cleanUp();
});

const file = (path) => page.getByRole("region", { name: path, exact: true });
const round = (n) => page.getByRole("article", { name: `Round ${n}`, exact: true });
const row = (text) => page.locator(".diff .code").getByText(text, { exact: true });
const topOf = async (locator) => Math.round((await locator.boundingBox()).y);
const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
const isLoaded = (picture) =>
  picture.scrollIntoViewIfNeeded().then(() => picture.evaluate((img) => img.decode().then(() => img.naturalWidth)));
/** The code that a finding or a comment stands under. */
const codeAbove = (remark) =>
  remark.evaluate((one) => one.closest("tr").previousElementSibling.querySelector(".code").textContent);
const finding = (text) => page.locator(".finding", { hasText: text });

test("the diff lists its files with counts and guarded marks, and shows a picture before and after", async () => {
  await visit(page, `${GOAL}/diff`);
  const list = page.getByRole("navigation", { name: "Changed files" });
  await list.waitFor();
  const listed = (path) => list.getByRole("button").filter({ hasText: path });
  expect(await listed("notes.txt").innerText()).toContain("+900 −0");
  expect(await listed("package.json").getByRole("img", { name: "Guarded, not accepted" }).count()).toBe(1);
  expect(
    await listed("sum.js")
      .getByRole("img", { name: /Guarded/ })
      .count(),
  ).toBe(0);

  await listed("logo.png").click();
  for (const side of ["Before", "After"]) expect(await isLoaded(page.getByAltText(`logo.png, ${side}`))).toBe(1);
  const { files } = CHANGES.parse(await server.get("/plans/sum/changes?goal=G1"));
  const { newId } = files.find(({ path }) => path === "sum.js");
  expect((await server.request("GET", `/plans/sum/pictures/${newId}`)).status).toBe(404);
});

test("only lines near the view are drawn, a file's name stays above them, and keys jump between findings", async () => {
  expect(await row("note 300").count()).toBe(0);
  await button(page, "Next finding").click();
  expect(await focused()).toContain("This note is wrong.");
  await row("note 499").waitFor();
  const name = await file("notes.txt").locator("header").boundingBox();
  expect(await page.evaluate(({ x, y }) => document.elementFromPoint(x + 60, y + 15).textContent, name)).toBe(
    "notes.txt",
  );

  await page.keyboard.press("n");
  expect(await focused()).toContain("Hint");
  await page.keyboard.press("n");
  expect(await focused()).toContain("Mind the spelling.");
  await sees(page.getByRole("status"), "3 / 3");
  await page.keyboard.press("f");
  await page.keyboard.press("ArrowDown");
  expect(await focused()).toContain("logo.png");
});

test("scroll, folds, findings and unsent comments stay with their code across a save, Back and a reload", async () => {
  await file("a.txt").locator("header button").click();
  await button(page, "Next finding").click();
  await button(file("notes.txt"), "Comment on line 502").click();
  await page.keyboard.type("Say *why*.");
  await page.keyboard.press("Escape");
  await drawn(page);
  const top = await topOf(row("note 495"));
  const isAsItWas = async () => {
    await row("note 495").waitFor();
    await drawn(page);
    expect(Math.abs((await topOf(row("note 495"))) - top)).toBeLessThan(2);
    expect(await file("a.txt").locator("header button").getAttribute("aria-expanded")).toBe("false");
    expect(await codeAbove(finding("This note is wrong."))).toBe("note 500");
    expect(await codeAbove(page.locator(".comment"))).toBe("note 502");
    expect(await field(page, "Your comment on notes.txt:502").inputValue()).toBe("Say *why*.");
  };

  w.open("turn3");
  await w.reached("review");
  await sees(file("notes.txt").locator("header"), "+902");
  await isAsItWas();
  await sees(page.locator(".comment"), "Written on");

  await link(page, "Ledger").click();
  await page.locator(".ledger").waitFor();
  await page.goBack();
  await isAsItWas();
  await page.reload();
  await isAsItWas();
});

test("after approval the findings are still there, also on the plan's diff, and one whose line changed says so", async () => {
  w.open("review");
  await server.when("/plans/sum", ({ status }) => status === "needs_you");
  expect((await server.get(GOAL)).status).toBe("done");
  for (const path of [`${GOAL}/diff`, "/plans/sum/diff"]) {
    await visit(page, path);
    await page.locator(`.tabs [aria-current][href="${path}"]`).waitFor();
    await sees(file("package.json"), "Guarded, accepted");
    expect(await codeAbove(finding("This note is wrong."))).toBe("note 500");
    expect(await codeAbove(finding("Mind the spelling."))).toBe("Hello, world");
    expect(await finding("Mind the spelling.").innerText()).toMatch(/has changed since[\s\S]*Helo, world/);
    expect(await codeAbove(finding("Hint"))).toContain("b === -7");
    await sees(page, "1 test fails without this change");
    await sees(page.getByRole("region", { name: "Notices" }), "test -f never");
  }
});

test("the plan's goals show their tests before and after, their hints and their pictures", async () => {
  await visit(page, "/plans/sum");
  expect(await page.locator(".tests-shown tbody tr").innerText()).toMatch(/adds a negative number\s+Fails\s+Passes/);
  expect(await isLoaded(page.getByAltText("shot.png"))).toBe(1);
  await link(page, "sum.js:2").click();
  await until(async () => (await focused()).startsWith("Hint"));
});

test("a landed goal tells each round, and says that a check was waived", async () => {
  await visit(page, GOAL);
  await sees(round(1), "All finished, and every test passes.");
  await sees(round(1), "Test negative numbers");
  await sees(round(1), "1 check failed");
  await sees(round(1).getByRole("list", { name: "Failing tests" }), "adds a negative number");
  await sees(round(1).locator(".output"), "ERR_ASSERTION");
  await sees(round(2), "The sign was dropped.");
  await sees(round(2).locator(".finding"), "Helo, world");
  await sees(round(3), "Landed as");
  const rounds = (await server.get(`${GOAL}/rounds`)).items.map((one) => ROUND.parse(one));
  expect(rounds.map(({ outcome }) => outcome)).toEqual(["failed", "revise", "landed"]);

  const others = page.getByRole("region", { name: "Other checks" });
  await sees(others, "Waived");
  expect(await others.locator(".bad").count()).toBe(0);
  await button(page.getByRole("region", { name: "Criteria" }), "Without the change: failed").click();
  await sees(page.getByRole("region", { name: "Criteria" }), "2 passed, 1 failed");

  await link(round(3), "2 files changed since round 2").click();
  await row("two more").waitFor();
  expect(await page.locator(".file-list .mono").allInnerTexts()).toEqual(["notes.txt", "z.txt"]);
});

test("comments go back as one revision, each with the commit that was read, and the earlier rounds stay", async () => {
  const [, second, third] = (await server.get(`${GOAL}/rounds`)).items.map(({ commit }) => commit.slice(0, 7));
  await visit(page, `${GOAL}/diff`);
  await file("a.txt").locator("header button").press("Enter");
  await button(file("a.txt"), "Comment on line 1").waitFor();
  await page.keyboard.press("Tab");
  expect(await focused()).toBe("Comment on line 1");
  await page.keyboard.press("Enter");
  await page.keyboard.type("Make it second.");
  await button(page, "Send back 2 comments").press("Enter");
  await sees(page.getByRole("dialog"), "Some were written on another commit.");
  await losingReply(page, server, () => page.keyboard.press("Control+Enter"));

  await w.reached("turn4");
  const { prompt } = w.turns("owner").at(-1);
  for (const part of [
    `\`a.txt:1\` @ ${third}`,
    "Make it second.",
    `\`notes.txt:502\` @ ${second}`,
    "note 502",
    "Say *why*.",
  ])
    expect(prompt).toContain(part);
  expect((await w.kinds()).filter((kind) => kind === "steer.revise")).toHaveLength(1);
  await sees(page.locator(".head"), "Working");
  await page.reload();
  await sees(file("notes.txt").locator("header"), "+902");
  await page.locator(".comment").first().waitFor({ state: "detached" });

  await link(page, "Proof").click();
  await sees(round(4), "You sent it back");
  await sees(round(4), "Make it second.");
  await sees(round(1), "All finished, and every test passes.");
  w.open("turn4");
  await sees(round(4), "1 file changed since round 3");
  await sees(round(4), "Landed as");
});

test("a round whose commit is gone says so, and keeps the rest", async () => {
  const [{ commit, from }] = (await server.get(`${GOAL}/rounds`)).items;
  const mirror = readdirSync(join(w.home, "repos")).find((name) => name.endsWith(".git"));
  rmSync(join(w.home, "repos", mirror, "objects", commit.slice(0, 2), commit.slice(2)));
  await page.goto(GOAL);
  await sees(round(1), "This commit is gone");
  await sees(round(1).locator(".output"), "ERR_ASSERTION");
  await visit(page, `${GOAL}/diff?from=${from}&to=${commit}`);
  await sees(page.getByRole("alert"), "is gone");
});
