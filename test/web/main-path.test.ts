// From a brief to a merge, with a question and a review on the way: in Firefox, and by the keyboard alone.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import puppeteer from "puppeteer-core";
import { expect, onTestFinished, test } from "vitest";
import which from "which";
import { serve } from "../support/serve.ts";
import { ONE_GOAL, until, world } from "../support/world.ts";
import { profile, sees } from "./browser.ts";

/** Playwright drives only a Firefox that it has patched. Puppeteer drives Mozilla's own, over WebDriver BiDi. */
async function inFirefox(server) {
  const executablePath = process.env.FIREFOX || which.sync("firefox");
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath,
    defaultViewport: null,
    timeout: 120_000,
  });
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  onTestFinished(() => browser.close().then(() => expect(faults).toEqual([])));
  await page.goto(`${server.url}/#token=${server.token}`);
  // Puppeteer's own waits compile code in the page, which its content security policy forbids.
  const find = (role, name, within = "main") =>
    until(() => page.$(`${within} ::-p-aria([name="${name}"][role="${role}"])`));
  const textIn = (within) => page.evaluate((it) => document.querySelector(it)?.textContent ?? "", within);
  return {
    page,
    async press(...what) {
      const control = await find(...what);
      await until(() => control.evaluate((it) => getComputedStyle(it).pointerEvents !== "none" && !it.disabled));
      await control.click();
    },
    type: async (name, text) => (await find("textbox", name)).type(text),
    see: (text, within = "main") => until(async () => (await textIn(within)).includes(text)),
  };
}

async function byKeyboard(server) {
  const page = await (await profile(server)).tab("/");
  async function tabTo(role, name, within = "main") {
    const control = page.locator(within).getByRole(role, { name, exact: true });
    for (let presses = 0; !(await control.evaluate((it) => it.matches(":focus-visible"))); presses++) {
      expect(presses, `Tab does not reach ${name}`).toBeLessThan(100);
      await page.keyboard.press("Tab");
    }
  }
  return {
    page,
    press: (...what) => tabTo(...what).then(() => page.keyboard.press("Enter")),
    type: (name, text) => tabTo("textbox", name).then(() => page.keyboard.type(text)),
    see: (text, within = "main") => sees(page.locator(within), text),
  };
}

test.each([
  ["in Firefox", inFirefox],
  ["by the keyboard alone", byKeyboard],
])("a plan goes from brief to merge %s", async (_, open) => {
  const w = world({
    owner: async (t) => {
      if (t.n === 1) return t.report("blocked", "Which language?");
      await t.say("Writing it.");
      t.write("hello.txt", t.prompt.includes("politely") ? "bonjour\nmadame\n" : "bonjour\n");
    },
    reviewer: (t) =>
      t.read("hello.txt").includes("madame")
        ? t.approve()
        : t.call("review", {
            verdict: "revise",
            summary: "Curt.",
            findings: [{ path: "hello.txt", line: 1, text: "Say it politely." }],
          }),
  });
  const { page, press, type, see } = await open(await serve(w));
  await see("No plans yet");

  await press("link", "New plan", ".head");
  await until(async () => (await page.evaluate(() => document.querySelector("[name=repo]")?.value)) === w.repo);
  await type("Brief", ONE_GOAL);
  await press("button", "Make a draft");
  await press("button", "Accept and start");
  await see("Which language?");
  await type("Your answer", "In French");
  await press("button", "Answer");
  await see("Done", ".head");

  await press("link", "Write the greeting");
  await see("Say it politely.");
  await press("link", "Diff");
  await see("madame");
  await press("link", "Transcript");
  await see("Writing it.");

  await press("link", "Greet", ".head");
  await press("button", "Merge");
  await press("button", "Merge", "dialog");
  await see("Merged", "dialog h2");
  expect(readFileSync(join(w.repo, "hello.txt"), "utf8")).toBe("bonjour\nmadame\n");
});
