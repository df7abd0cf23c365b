// The persona through its settings page.

import { mkdirSync } from "node:fs";
import axe from "axe-core";
import { expect, test } from "vitest";
import { personaWorld, text } from "../persona/support.ts";
import { serve } from "../support/serve.ts";
import { button, field, link, profile, sees } from "./browser.ts";
import { keptDrafts } from "./drafts.ts";

test("a persona is previewed, saved and confirmed, and names the workspace", async () => {
  const p = personaWorld();
  const page = await (await profile(await serve(p))).tab("/");
  await link(page, "Persona").click();
  await field(page, "Assistant's name").fill("x".repeat(65));
  await sees(page, '"name" is too long');
  await field(page, "Assistant's name").fill("Bára");
  await field(page, "Your name").fill("Jana");
  await sees(page, "The user's name is Jana.");
  await page.getByRole("combobox", { name: "Language" }).selectOption("cs");
  await field(page, "Vocative (5. pád)").fill("Jano");
  await field(page, "Instrumental (7. pád)").fill("Janou");
  await sees(page, "Mluvíš s Janou");
  await field(page, "Accusative (4. pád)").fill("Janu");
  await field(page, "Dative (3. pád)").fill("Janě");
  await sees(page, "3. pád: Janě, 4. pád: Janu");
  expect((await p.show()).persona).toBeNull();

  await button(page, "Save").click();
  await link(page, "Bára").waitFor();
  await button(page, "Confirm").click();
  await button(page, "Confirmed").waitFor();
  expect(await page.title()).toBe("Persona · Bára");
  expect((await p.show()).persona).toMatchObject({
    user_vocative: "Jano",
    user_instrumental: "Janou",
    user_accusative: "Janu",
    user_dative: "Janě",
    confirmed_at: expect.any(String),
  });
  await page.evaluate(axe.source);
  expect(await page.evaluate(async () => (await window.axe.run()).violations.map(({ id }) => id))).toEqual([]);

  const vocative = field(page, "Vocative (5. pád)");
  await field(page, "Your name").fill("Petr");
  const cases = page.locator("input[lang=cs]");
  expect(await cases.evaluateAll((all) => all.map(({ value }) => value))).toEqual(["", "", "", ""]);
  await button(page, "Save").click();
  expect(await vocative.evaluate((input) => input === document.activeElement)).toBe(true);
  await vocative.fill("Petře");
  await field(page, "Instrumental (7. pád)").fill("Petrem");
  await link(page, "Tips").click();
  await page.goBack();
  expect(await vocative.inputValue()).toBe("Petře");
  await page.reload();
  await sees(page, "Mluvíš s Petrem");
  await button(page, "Save").click();
  await button(page, "Confirm").waitFor();
  expect((await p.show()).persona).toEqual({
    ...{ name: "Bára", language: "cs" },
    ...{ user: "Petr", user_vocative: "Petře", user_instrumental: "Petrem" },
  });
  expect(await keptDrafts(page)).toEqual([]);

  await field(page, "Tone").fill("Stručně.");
  await p.persona("set", "--name", "Eva");
  await field(page, "Tone").press("Enter");
  await sees(page, "changed elsewhere while you typed");
  expect((await p.show()).persona.tone).toBeUndefined();
  await button(page, "Save my changes anyway").click();
  await button(page, "Confirm").waitFor();
  expect((await p.show()).persona).toMatchObject({ name: "Eva", tone: "Stručně." });
});

test("a target that failed is shown with its reason, in Chinese too, until it is applied", async () => {
  const p = personaWorld({ hermesSoul: true });
  p.save({ name: "小稳", language: "zh" });
  const page = await (await profile(await serve(p), { locale: "zh-CN" })).tab("/persona");
  await sees(page, "你的名字是小稳。");
  await button(page, "立即应用").click();
  await sees(page, "Hermes has no folder");
  mkdirSync(p.hermesHome);
  await page.getByText("已生效").nth(1).waitFor();
  expect(text(p.soul)).toContain("小稳");
});
