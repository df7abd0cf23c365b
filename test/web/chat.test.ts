// A chat through the page, and the page's frame: signing in, languages, the keyboard, and a server that restarts.

import { expect, test } from "vitest";
import { serve } from "../support/serve.ts";
import { until } from "../support/world.ts";
import { button, drawn, field, link, PNG, sees, workspace } from "./browser.ts";

async function say(page, text) {
  await field(page, "Message").fill(text);
  await button(page, "Send").click();
}

test("a chat takes images, asks for permission with buttons, and becomes a plan", async () => {
  const { w, tab } = await workspace({
    roles: { planner: "c" },
    planner: (t) =>
      t.propose([{ title: "From the chat", objective: "Do it.", criteria: [{ text: "Done.", check: "test -f x" }] }]),
  });
  const page = await tab("/chat");
  await page.getByLabel("Agent").selectOption("chat");
  await button(page, "Start the chat").click();
  await page.locator("[type=file]").setInputFiles([
    { name: "dot.png", mimeType: "image/png", buffer: PNG },
    { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("x") },
  ]);
  await sees(page, "notes.txt is not a PNG, JPEG, GIF or WebP image.");
  await say(page, "Please ask");
  await sees(page.getByRole("region", { name: "Permission request" }), "Run make");
  await button(page, "Reject").click();
  await sees(page, "Permission: no. The end.");
  expect(JSON.parse(w.lines("prompts.jsonl")[0]).images).toEqual(["image/png"]);
  await until(() => page.getByAltText("Image 1").evaluate((image) => image.naturalWidth === 1));
  expect(await page.getByAltText("dot.png").count()).toBe(0);

  await field(page, "Message").fill("Not sent");
  await button(page, "Run the tests").click();
  await sees(page, "Heard: Run the tests");
  expect(await field(page, "Message").inputValue()).toBe("Not sent");

  await button(page, "Make this a plan").click();
  await button(page, "Make a draft").click();
  await link(page, "From the chat").waitFor();
  await button(page, "Accept and start").waitFor();
  await link(page, "Transcript").click();
  await button(page, "Prompt").click();
  await sees(page.locator(".folded"), "Please ask");
});

test("a long reply opens at its end, and pages back to its start with nothing lost or doubled", async () => {
  const { server, tab, plan, w } = await workspace({
    owner: async (t) => {
      for (let n = 0; n < 600; n++) await t.say(`Part ${n}. ${" ".repeat(960)}Words.\n\n`);
      await t.gate("more");
      await t.say("Fresh.");
      await t.gate("stream");
      for (let n = 0; n < 60; n++)
        await t.say(`\n\nLine ${n}. ${"More words. ".repeat(30)}`).then(() => t.sh("sleep 0.02"));
      await t.say("\n\nLast.");
      await t.gate("rest");
    },
  });
  const id = await plan("# Long\n\n## Goal: Talk\n\n- It talks. Check: `false`\n");
  // The store may cut a long text anywhere.
  const stored = (words) =>
    server.when(`/plans/${id}/goals/G1/transcript`, ({ items }) =>
      items
        .map(({ text }) => text)
        .join("")
        .includes(words),
    );
  await stored("Part 599.");
  const page = await tab(`/plans/${id}/goals/G1/transcript`);
  await sees(page, "Part 599.");
  expect(await page.locator(".said p").count()).toBeLessThan(120);

  const parts = await page.getByRole("region", { name: "Transcript" }).evaluate(async (list) => {
    const seen = new Set();
    while (!list.querySelector(".speaker")) {
      list.scrollTop -= 700;
      await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
      const shown = [...list.textContent.matchAll(/Part (\d+)\./g)].map(([, n]) => Number(n));
      if (shown.some((n, index) => index > 0 && n !== shown[index - 1] + 1)) return shown;
      for (const n of shown) seen.add(n);
    }
    return [...seen].sort((a, b) => a - b);
  });
  expect(parts.slice(0, 590)).toEqual([...Array(590).keys()]);

  // New output does not pull a reader away from what they are reading.
  w.open("more");
  await stored("Fresh.");
  await drawn(page);
  expect(await page.getByText("Part 0.").count()).toBe(1);
  await button(page, "Latest").click();
  await sees(page, "Fresh.");

  // At the end, it follows.
  w.open("stream");
  await sees(page, "Last.");
  await until(() =>
    page
      .getByRole("region", { name: "Transcript" })
      .evaluate((list) => list.scrollHeight - list.scrollTop - list.clientHeight < 8),
  );
  expect(await button(page, "Latest").count()).toBe(0);

  // A move that the list makes by itself is taken back. The same move by the user's wheel is not.
  const list = page.getByRole("region", { name: "Transcript" });
  await list.evaluate((element) => element.scrollBy(0, -200));
  await until(() => list.evaluate((element) => element.scrollHeight - element.scrollTop - element.clientHeight < 8));
  await list.hover();
  await page.mouse.wheel(0, -200);
  await button(page, "Latest").waitFor();
});

test("the page says when the server is away, and comes back with it", async () => {
  const { w, server, chat, tab } = await workspace();
  const page = await tab(`/chat/${await chat()}`);
  await say(page, "gate:one");
  await sees(page, "Heard: gate:one");
  await field(page, "Message").fill("Go on");

  await server.stop("SIGKILL");
  await sees(page, "The server is out of reach");
  await sees(page, "its turn may still be running");
  expect(await button(page, "Send").isDisabled()).toBe(true);

  await serve(w, { port: server.port });
  await sees(page, "steadyhand stopped during this turn.");
  await page.getByText("The server is out of reach").waitFor({ state: "detached" });
  await button(page, "Send").click();
  await sees(page, "Heard: Go on The end.");
  expect(await page.locator(".said").allInnerTexts()).toEqual(["Heard: gate:one", "Heard: Go on The end."]);
});

test("a stranger signs in by the form, in Chinese, and gets about by keyboard", async () => {
  const { server, tab } = await workspace({}, { signIn: false });
  const page = await tab("/plans/none");
  await button(page, "中文").click();
  await page.getByLabel("令牌").fill("wrong");
  await page.keyboard.press("Enter");
  await sees(page, "令牌不正确。");
  await page.getByLabel("令牌").fill(server.token);
  await page.keyboard.press("Enter");
  await sees(page, "没有这个计划。");

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.getByRole("button", { name: "跟随系统" }).click();
  await page.getByRole("button", { name: "浅色" }).click();
  await page.reload();
  await sees(page, "没有这个计划。");
  expect(await background()).not.toBe(light);

  await page.keyboard.press("Control+k");
  await page.getByRole("combobox").fill("新建");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.waitForURL("**/chat");
  await page.goBack();
  await sees(page, "没有这个计划。");
  expect(await page.evaluate(() => document.cookie + JSON.stringify(localStorage))).not.toContain(server.token);
});
