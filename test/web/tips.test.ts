// Tips and artifacts in the page.

import { expect, test } from "vitest";
import { button, field, link, PNG, profile, sees, workspace } from "./browser.ts";

const CHECK = `cp shot.png "$STEADYHAND_ARTIFACTS/home.png"
echo '<script>alert(1)</script>' > "$STEADYHAND_ARTIFACTS/page.html"
ln -s "$PWD/shot.png" "$STEADYHAND_ARTIFACTS/link"
test -f hello.txt
`;

test("a goal shows its pictures and offers other files as downloads, and its tips can be changed", async () => {
  const { w, server, tab } = await workspace({
    files: { "check.sh": CHECK, "shot.png": PNG },
    env: { PATH: process.env.PATH },
    owner: (t) => {
      t.write("hello.txt");
      const tips = ["The tests need `TZ=UTC`, <b>always</b>."];
      return t.call("report", { status: "done", summary: "Did it.", tips, attachments: ["shot.png"] });
    },
  });
  expect((await w.run("# Greet\n\n## Goal: Greet\n\n- It greets. Check: `sh check.sh`\n")).code).toBe(0);
  const page = await tab("/plans/greet/goals/G1");
  const attached = page.getByRole("region", { name: "Attached by the owner" });
  await sees(attached, "the owner's claim");
  for (const picture of [button(page, "home.png"), button(attached, "shot.png")]) {
    await picture.scrollIntoViewIfNeeded();
    expect(await picture.locator("img").evaluate((img) => img.decode().then(() => img.naturalWidth))).toBe(1);
  }
  await sees(page, "1 file could not be kept: link (not a regular file)");
  const [download] = await Promise.all([page.waitForEvent("download"), link(page, /page\.html/).click()]);
  expect(download.suggestedFilename()).toBe("page.html");
  await page.goto("/plans/greet/report");
  await Promise.all([page.context().waitForEvent("page"), link(page, "home.png").click()]);

  await link(page, "Tips").click();
  await sees(page, "<b>always</b>");
  await field(page, "A tip of your own").fill("Use pnpm.");
  await button(page, "Add").click();
  await sees(page.locator(".entry"), "From you");
  await w.cli("tips", "add", "From the terminal.");
  await sees(page, "From the terminal.");
  await button(page.locator(".entry", { hasText: "TZ=UTC" }), "Remove").click();
  await page.getByText("TZ=UTC").waitFor({ state: "detached" });
  expect((await w.cli("tips", "--json")).json.map(({ text }) => text)).toEqual(["From the terminal.", "Use pnpm."]);

  const chinese = await (await profile(server, { locale: "zh-CN" })).tab("/tips");
  await sees(chinese.locator(".entry"), "来自你");
});
