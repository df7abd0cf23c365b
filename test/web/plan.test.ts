// A plan through the page alone, and what the page does with hostile text.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ONE_GOAL, UNCONFINED } from "../support/world.ts";
import { button, field, link, sees, visit, workspace } from "./browser.ts";

const head = (page) => page.locator(".head");
const dialog = (page) => page.getByRole("dialog");

test("a plan goes from brief to merge", async () => {
  const { w, tab } = await workspace({
    owner: async (t) => {
      if (t.n === 1) return t.report("blocked", "Which language?");
      await t.say("Writing it.");
      await t.gate("write");
      t.write(
        "hello.txt",
        t.prompt.includes("In French") ? `bonjour\n${t.prompt.includes("politely") ? "madame\n" : ""}` : "hello\n",
      );
    },
    reviewer: (t) =>
      t.read("hello.txt").includes("madame")
        ? t.gate("review").then(() => t.approve())
        : t.call("review", {
            verdict: "revise",
            summary: "Curt.",
            findings: [{ path: "hello.txt", line: 1, text: "Say it politely." }],
          }),
  });
  const page = await tab("/");
  await sees(page, "No plans yet");
  expect(page.url()).not.toContain("token");

  await link(head(page), "New plan").click();
  await field(page, "Brief").fill("# Greet\n\n## Goal: Write the greeting\n\nAfter: G9\n\n- It exists.\n");
  await button(page, "Make a draft").click();
  await sees(page.getByRole("alert"), "The brief has a mistake.");
  await sees(page.getByRole("alert"), "G9");
  await field(page, "Brief").fill(ONE_GOAL);
  await page.keyboard.press("Control+Enter");
  await page.waitForURL("**/plans/greet");

  await button(page, "Edit as a brief").click();
  await field(page, "Brief").fill(ONE_GOAL.replace("test -f", "cat"));
  await button(page, "Save").click();
  await sees(page.locator(".criterion"), "cat hello.txt");
  expect(w.turns()).toEqual([]);
  await button(page, "Accept and start").click();

  await link(page, "steadyhand").click();
  await page.getByRole("region", { name: "Needs you" }).getByRole("link", { name: "Greet" }).click();
  await page.waitForURL("**/plans/greet");
  await sees(page, "Which language?");
  expect(await page.title()).toBe("(1) Greet · steadyhand");
  await field(page, "Your answer").fill("In French");
  await button(page, "Answer").click();

  await w.reached("write");
  await button(page, "Pause").click();
  await sees(head(page), "Paused");
  await button(page, "Resume").click();
  await sees(head(page), "Running");
  await link(page, "Write the greeting").click();
  await link(page, "Transcript").click();
  await sees(page, "Writing it.");
  w.open("write");

  await w.reached("review");
  await link(page, "Diff").click();
  await sees(page.locator(".diff"), "madame");
  const rows = await page.locator(".diff tr").allInnerTexts();
  expect(rows[rows.findIndex((row) => row.includes("bonjour")) + 1]).toContain("Say it politely.");
  w.open("review");
  await link(page, "Proof").click();
  await sees(head(page), "Done");
  await sees(page, "Exit code 0");
  await button(page, "Output").click();
  await sees(page.locator(".output"), "bonjour");

  await link(head(page), "Greet").click();
  await link(page, "Timeline").click();
  await page
    .getByRole("button", { name: /^G1 · Reviewer · b/ })
    .first()
    .waitFor();
  await link(page, "Ledger").click();
  await sees(page, "You answered: In French");
  await link(page, "Report").click();
  await page.reload();
  await sees(page.locator(".report"), "1 of 1 goal");
  await head(page).locator(".status", { hasText: "Done" }).waitFor();

  await button(page, "Merge").click();
  await button(dialog(page), "Merge").click();
  await sees(page, "main now has this work");
  expect(readFileSync(join(w.repo, "hello.txt"), "utf8")).toBe("bonjour\nmadame\n");
});

test("each kind of steering changes the plan", async () => {
  const { w, server, tab } = await workspace();
  await server.post("/plans", { repo: w.repo, brief: ONE_GOAL });
  const page = await tab("/plans/greet");
  const steer = async (opener, kind, fill, why = "Reason") => {
    await button(page, opener).click();
    await dialog(page).getByLabel("What to do").selectOption({ label: kind });
    await fill?.(dialog(page));
    await field(page, why).fill("Because.");
    await button(page, "Apply").click();
    await dialog(page).waitFor({ state: "detached" });
    return server.get("/plans/greet");
  };

  let plan = await steer("Steer", "Add a goal", async (form) => {
    await field(form, "Title").fill("Wave");
    await field(form, "Criterion").fill("It waves.");
    await field(form, "Check (optional)").fill("test -f wave");
  });
  expect(plan.goals[1]).toMatchObject({ title: "Wave", after: ["G1"], criteria: [{ check: "test -f wave" }] });
  plan = await steer("Steer", "Change the checks for every goal", (form) => field(form, "Command").fill("true"));
  expect(plan.checks).toEqual(["true"]);
  await steer("Steer", "Add a note to the ledger", null, "Note");
  expect((await server.get("/plans/greet/ledger")).items[0].text).toContain("Because.");

  await page.locator(".node", { hasText: "Wave" }).click();
  plan = await steer("Change", "Reword it", (form) => field(form, "Title").fill("Wave twice"));
  expect(plan.goals[1].title).toBe("Wave twice");
  plan = await steer("Change", "Change its criteria", async (form) => {
    await form.locator("[name=id]").selectOption("C1");
    await field(form, "Check (optional)").fill("");
  });
  expect(plan.goals[1].criteria).toMatchObject([{ text: "It waves.", check: null }]);
  plan = await steer("Change", "Change its order", (form) => form.getByLabel("G1 Write the greeting").uncheck());
  expect(plan.goals[1].after).toEqual([]);
  plan = await steer("Change", "Drop it");
  expect(plan.goals[1].status).toBe("cancelled");
  plan = await steer("Change", "Try it again");
  expect(plan.goals[1].status).toBe("pending");
  plan = await steer("Change", "Split it", async (form) => {
    await field(form, "Title").first().fill("Left");
    await field(form, "Title").last().fill("Right");
  });
  expect(plan.goals[1].supersededBy).toEqual(["G3", "G4"]);

  await link(head(page), "Greet").click();
  await button(page, "Cancel").click();
  await button(page, "Cancel the plan").click();
  await sees(head(page), "Cancelled");
  expect(await head(page).getByRole("button").count()).toBe(0);
});

test("the user has a draft replanned, lifts a budget, accepts work, takes up a suggestion and sends a goal back", async () => {
  const { w, server, tab } = await workspace({
    roles: { planner: "c", reviewer: null },
    planner: (t) =>
      t.propose([{ title: "Be kind", objective: "Do it.", criteria: [{ text: "It reads well." }] }], {
        checks: ["true"],
      }),
    owner: async (t) => {
      await t.gate("budget");
      if (t.goal !== "G1" || t.prompt.includes("Kinder still")) return t.gate("later");
      t.write("hello.txt");
      const suggestedGoals = [{ title: "Say goodbye", criteria: [{ text: "It does.", check: "test -f bye" }] }];
      return t.call("report", { status: "done", summary: "Written.", suggestedGoals });
    },
  });
  await server.post("/plans", { repo: w.repo, brief: ONE_GOAL });
  const page = await tab("/plans/greet");
  await button(page, "Ask the planner for changes").click();
  await field(page, "What should change?").fill("Kinder");
  await button(page, "Send").click();
  await link(page, "Be kind").waitFor();
  expect(w.turns("planner")[0].prompt).toContain("Kinder");

  await server.post("/plans/greet/accept", { budget: { maxTime: "1s" } });
  await sees(page, "time budget is used up");
  w.open("budget");
  await button(page, "Resume with no budget").click();
  await button(page, "Accept the work").click();
  await sees(head(page), "1 of 1 goal done");
  await button(page, "Add it").click();
  await sees(head(page), "1 of 2 goals done");

  await link(page, "Be kind").click();
  await sees(page, "Judged by the user");
  await button(page, "Change").click();
  await field(page, "What should change?").fill("Kinder still");
  await button(page, "Apply").click();
  await field(page, "Say something to this goal").waitFor();
  expect((await server.get("/plans/greet/goals/G1")).status).not.toBe("done");
});

test("script tags and hostile links stay text in a brief, a file name, a diff and a transcript", async () => {
  const { w, server, tab, plan, context } = await workspace({
    owner: async (t) => {
      const hostile = t.read(`${t.control}/hostile`);
      t.write('<img src=x onerror=alert(1)> "é".txt', hostile);
      await t.say(hostile);
      await t.update({ sessionUpdate: "tool_call", toolCallId: "1", title: hostile, status: "completed" });
      await t.report("done", hostile);
    },
  });
  const script = "<script>alert(1)</script>";
  // The picture's address is this server's, so that the policy would allow it and only the page can refuse it.
  const hostile = `Look ${script} <img src=x onerror=alert(1)> [one](javascript:alert(1)) [two](data:text/html,x) [three](/api/plans) ![four](${server.url}/pixel.png)`;
  w.write({ "../control/hostile": hostile });
  const asked = [];
  context.on("request", (request) => asked.push(request.url()));
  const id = await plan(
    `# Title \`${script}\`\n\n## Goal: One\n\n${hostile}\n\n- ${hostile} Check: \`echo '${script}'; ls *.txt\`\n`,
  );
  expect(await server.when(`/plans/${id}`, ({ status }) => status !== "running")).toMatchObject({ status: "done" });

  const page = await tab("/");
  for (const path of ["", "/report", "/goals/G1", "/goals/G1/transcript", "/goals/G1/diff"]) {
    await visit(page, `/plans/${id}${path}`);
    await page.locator(`.tabs [aria-current][href="/plans/${id}${path}"]`).waitFor();
    await sees(page.locator(".body, .scroller"), `Look ${script}`);
    await sees(page.locator(".head"), script);
    expect(await page.locator("main :is(script, img, iframe, [onerror])").count(), path).toBe(0);
    const links = await page.locator(".markdown a").evaluateAll((all) => all.map((one) => `${one.href} ${one.rel}`));
    expect(
      links.filter((one) => one !== `${server.url}/pixel.png noopener noreferrer`),
      path,
    ).toEqual([]);
  }
  expect(await page.locator(".file header .mono").innerText()).toBe('<img src=x onerror=alert(1)> "é".txt');
  expect(asked.filter((url) => /pixel|\/x$/.test(url))).toEqual([]);
});

test("notices show on the plan, on their goal and before a merge, and a sum with unknown parts says so", async () => {
  const { w, tab } = await workspace({
    owner: async (t) => {
      await t.update({ sessionUpdate: "usage_update", used: 1, size: 9, cost: { amount: 1.5, currency: "USD" } });
      t.write("hello.txt");
      t.write("node_modules/a/index.js");
    },
  });
  await w.run();
  const page = await tab("/plans/greet");
  const notices = (within) => within.getByRole("region", { name: "Notices" });
  await sees(notices(page), "node_modules");
  await sees(head(page), "at least $1.50");
  await button(page, "Merge").click();
  await sees(notices(dialog(page)), "node_modules");
  await page.keyboard.press("Escape");
  await link(page, "Write the greeting").click();
  await page.waitForURL("**/G1");
  await sees(notices(page), "node_modules");
});

test("a plan that ran with confinement off says so", async () => {
  const { w, tab } = await workspace();
  w.configure(UNCONFINED);
  await w.run();
  await sees(await tab("/plans/greet"), "agents and checks are not confined");
});

test("Merge is offered only while some landed goal has not been sent back", async () => {
  const { w, tab } = await workspace({
    owner: (t) => (t.n === 1 ? t.write("hello.txt") : t.report("blocked", "How warm?")),
    roles: { reviewer: null, arbiter: null },
  });
  await w.run(ONE_GOAL);
  const page = await tab("/plans/greet");
  await button(page, "Merge").waitFor();

  await w.cli("revise", "G1", "Make it warmer");
  await sees(page, "How warm?");
  expect(await button(page, "Merge").count()).toBe(0);
  expect((await w.cli("merge", "--through", "G1")).code).toBe(2);
});
