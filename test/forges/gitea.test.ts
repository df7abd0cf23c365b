import { afterAll, beforeAll, test } from "vitest";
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
