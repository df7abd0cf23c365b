// Diffs that are too large or have not landed, and the stories of plans that an earlier release stored.

import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DIFF } from "../../src/http/review-schemas.ts";
import { serve } from "../support/serve.ts";
import { world } from "../support/world.ts";
import { button, link, profile, sees, workspace } from "./browser.ts";

test("work that waits to be accepted has a diff, cut by file, and comments on it are the answer", async () => {
  const { w, server, tab, plan } = await workspace({
    roles: { reviewer: null },
    owner: async (t) => {
      if (t.n > 1) return t.gate("again");
      t.write("a-huge.txt", `${"huge ".repeat(19)}\n`.repeat(23_000));
      t.write("b-large.txt", `${"large ".repeat(16)}\n`.repeat(11_000));
      t.write("hello.txt", "Hello\n");
    },
  });
  const id = await plan("# Greet\n\n## Goal: Greet\n\n- It is kind.\n");
  await server.when(`/plans/${id}`, ({ questions }) => questions[0]?.kind === "accept");

  const diff = DIFF.parse(await server.get(`/plans/${id}/diff?goal=G1`));
  expect(diff).toMatchObject({
    cut: true,
    files: [
      { path: "a-huge.txt", added: 23_000, cut: true },
      { path: "b-large.txt", cut: true },
      { path: "hello.txt", cut: false },
    ],
  });
  expect(diff.diff).toMatch(/^diff --git a\/hello.txt [\s\S]*\+Hello\n$/);
  for (const query of ["path=../x", "to=HEAD", "from=--output=x"])
    expect((await server.request("GET", `/plans/${id}/diff?goal=G1&${query}`)).status, query).toBe(400);

  const page = await tab(`/plans/${id}/diff`);
  const file = (path) => page.getByRole("region", { name: path, exact: true });
  await sees(page, "G1's work waits for you to accept it.");
  await sees(file("a-huge.txt"), "too much to show");
  await button(file("hello.txt"), "Comment on line 1").click();
  await page.keyboard.type("yes");
  await button(file("b-large.txt"), "Load it").click();
  await sees(file("b-large.txt").locator(".diff"), "large large");

  await button(page, "Send back 1 comment").click();
  await button(page.getByRole("dialog"), "Send back").click();
  await w.reached("again");
  expect(w.turns("owner").at(-1).prompt).toContain("`hello.txt:1`");
  expect((await server.get(`/plans/${id}`)).goals[0].status).toBe("working");
});

test("comments on the plan's diff go to the goal that changed their file, and one at work gets them as a message", async () => {
  const { w, server, tab, plan } = await workspace({
    owner: (t) => (t.n > 1 ? t.gate("again") : t.write(`${t.goal}.txt`)),
  });
  const goal = (id) => `## Goal: Write ${id}\n\n- It exists. Check: \`test -f ${id}.txt\`\n\n`;
  const id = await plan(`# Two\n\n${goal("G1")}${goal("G2")}`);
  await server.when(`/plans/${id}`, ({ status }) => status === "done");

  const page = await tab(`/plans/${id}/diff`);
  const send = async (text) => {
    await button(page.getByRole("region", { name: "G2.txt" }), "Comment on line 1").click();
    await page.keyboard.type(text);
    await button(page, "Send back 1 comment").click();
    expect(await page.getByRole("combobox", { name: "Goal" }).inputValue()).toBe("G2");
    await button(page.getByRole("dialog"), "Send back").click();
    await page.locator(".comment").waitFor({ state: "detached" });
  };
  await send("Longer.");
  await w.reached("again");
  expect(w.turns("owner").at(-1)).toMatchObject({ goal: "G2", prompt: expect.stringContaining("Longer.") });
  await send("And kinder.");
  const { messages } = await server.get(`/plans/${id}/goals/G2`);
  expect(messages).toMatchObject([{ delivery: "queue", text: expect.stringContaining("And kinder.") }]);
});

test("a plan that an earlier release stored shows the rounds that it has", async () => {
  const w = world();
  copyFileSync(join(import.meta.dirname, "../store/releases/0.1.0.db"), join(w.home, "store.db"));
  const page = await (await profile(await serve(w))).tab("/plans/greet/goals/G1");
  await sees(page.getByRole("article", { name: "Round 1" }), "Be warmer.");
  await sees(page.getByRole("article", { name: "Round 1" }), "This commit is gone");
  await sees(page.getByRole("article", { name: "Round 2" }), "Landed as 99401e1");
  await link(page, "Diff").click();
  await sees(page.getByRole("alert"), "is gone");
});
