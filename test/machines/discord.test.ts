import { expect, test } from "vitest";
import { CHANNEL, discord, TOKEN, USER } from "../discord/server.ts";
import { pings, repeats } from "../discord/support.ts";
import { until } from "../support/world.ts";
import { ALONE, briefOf, team } from "./team.ts";

test("a plan that moves keeps its thread, and nothing old is told again", async () => {
  const d = await discord();
  const w = await team({
    env: { DISCORD_TOKEN: TOKEN },
    config: { discord: { channel: CHANNEL, users: [USER], apiUrl: d.apiUrl } },
    owner: (t) =>
      t.env.STEADYHAND_PLAN === "asks" && !t.prompt.includes("Ahoy.") ? t.report("blocked", "Which?") : t.write(t.goal),
  });
  const runAlone = (title) => w.start(["run", "-"], { ...ALONE, input: briefOf(title, 1) }).result;
  const before = w.start(["serve", "--port", "0"], ALONE);
  await runAlone("Asks");
  const { channel_id: thread } = await d.sees("Question");
  await until(() => d.said().some(({ pinned }) => pinned));
  before.child.kill();
  await before.result;
  await runAlone("Old");
  expect((await w.cli("migrate")).code).toBe(0);

  d.write(thread, "Ahoy.");
  w.start(["serve", "--port", "0"]);
  expect((await d.sees("steadyhand merge asks")).channel_id).toBe(thread);
  expect(d.threads().map(({ name }) => name)).toEqual(["Asks"]);
  expect([repeats(d), pings(d), d.said().filter(({ pinned }) => pinned).length]).toEqual([[], [USER], 1]);
});
