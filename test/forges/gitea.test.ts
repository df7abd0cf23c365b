import { afterAll, beforeAll, expect, test } from "vitest";
import { startGitea } from "./gitea.ts";
import { tellStory } from "./story.ts";

let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

test("three labelled issues become three green pull requests", async () => {
  await tellStory(await gitea.newProject());
});

test("with a kill before and after every write to the forge, nothing is doubled", async () => {
  const { proxy } = await tellStory(await gitea.newProject(), { kills: true });
  console.log(`${proxy.writes.length} writes, ${proxy.kills} kills`);
  expect(proxy.writes.length).toBeGreaterThan(25);
  expect(proxy.kills).toBeGreaterThanOrEqual(2 * proxy.writes.length);
});
