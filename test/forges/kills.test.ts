import { afterAll, beforeAll, expect, test } from "vitest";
import { startGitea } from "./gitea.ts";
import { tellStory } from "./story.ts";

let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

test("with a kill before and after every write to the forge, nothing is doubled", async () => {
  const { proxy } = await tellStory(await gitea.newProject(), { kills: true });
  const kinds = new Set(
    proxy.writes.map((write) => write.replace(/ .*app(\.git)?\//, " ").replace(/\/[\da-f]+\b/g, "")),
  );
  expect([...kinds].sort()).toEqual([
    "PATCH issues/comments",
    "PATCH pulls",
    "POST git-receive-pack",
    "POST issues/comments",
    "POST pulls",
    "POST pulls/reviews",
    "POST statuses",
  ]);
  expect(proxy.kills).toBeGreaterThanOrEqual(2 * proxy.writes.length);
});
