// Whose words count, and when work stops. Each test runs on both forges.

import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { until } from "../support/world.ts";
import { startGitea } from "./gitea.ts";
import { newGitHubProject } from "./github.ts";
import { goalFor, nextSecond, team, untilForge } from "./team.ts";

let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

const promptsOf = (t) =>
  t
    .turns()
    .map(({ prompt }) => prompt)
    .join("\n");

describe.each([
  ["Gitea", () => gitea.newProject()],
  ["GitHub", () => newGitHubProject()],
])("on %s", (_, newProject) => {
  test("an outsider's edit after the label needs a new label, and a bot's label starts nothing", async () => {
    const project = await newProject();
    const t = await team(project);
    const [edited, renamed] = [
      await t.labelled("stranger", "One", "As first"),
      await t.labelled("stranger", "Two", ""),
    ];
    const byBot = await project.openIssue("mate", "Three", goalFor("three.txt"));
    await project.label("lint-bot", byBot);
    await project.editIssue("stranger", edited, { body: "As edited" });
    await project.comment("stranger", edited, "A later comment, behind which the edit could hide");
    await project.editIssue("stranger", renamed, { title: "Another" });

    const { json, stderr } = await t.queue();
    expect([json.map(({ status }) => status), t.turns()]).toEqual([["refused", "refused"], []]);
    expect(stderr).toContain(`#${byBot} is not taken. Its label was set by lint-bot, a bot.`);
    expect([await project.comments(renamed), await project.comments(byBot)]).toEqual([
      [expect.stringContaining("edited after it was labelled")],
      [],
    ]);
    expect((await t.cli("list")).stdout).toMatch(/refused.*\/issues\/1\n/);

    await nextSecond();
    await project.unlabel("mate", edited);
    await project.label("mate", edited);
    await nextSecond();
    await project.comment("mate", edited, "Keep it short");
    await t.queue();
    expect(promptsOf(t)).toMatch(/> As edited.*mate wrote:\n\n> Keep it short/s);
    expect(promptsOf(t)).not.toContain("later comment");
    const ours = (await project.comments(edited)).filter((body) => body.startsWith("<!--"));
    expect(ours).toEqual([expect.stringContaining("has opened a pull request")]);
  });

  test("taking the label off or closing the issue stops the work and keeps it, and only a maintainer starts it again", async () => {
    const project = await newProject();
    const t = await team(project);
    const number = await t.labelled("mate", "Slow", goalFor("slow.txt"));
    const running = t.queue();
    await t.reached("slow");
    await project.unlabel("mate", number);
    expect((await running).json).toMatchObject([{ status: "stopped", reason: "The label was taken off." }]);
    expect([(await t.status()).status, await project.pulls()]).toEqual(["paused", []]);

    t.open("slow");
    await project.label("mate", number);
    await project.editIssue("mate", number, { state: "closed" });
    expect((await t.queue()).json).toMatchObject([{ status: "stopped", reason: "The issue is closed." }]);
    await project.editIssue("lint-bot", number, { state: "open" });
    expect((await t.queue()).json[0].reason).toContain("reopened by lint-bot");
    expect(t.turns()).toHaveLength(1);

    await project.unlabel("mate", number);
    await project.label("mate", number);
    await t.queue();
    expect([(await t.cli("list", "--json")).json.length, (await project.pulls()).length]).toEqual([1, 1]);
  });

  test("a question is asked once where the work stands, and only a maintainer's reply answers it", async () => {
    const project = await newProject();
    const t = await team(project, { limits: { followUps: 1 } });
    const number = await t.labelled("mate", "Asks", goalFor("asks.txt"));
    await t.queue();
    await project.comment("stranger", number, "Use red");
    await t.queue();
    expect(await project.comments(number)).toEqual([expect.stringContaining("Which colour?"), "Use red"]);
    // Under the account whose token we post with.
    await project.comment("me", number, "Use blue");
    await t.queue();
    const [pull] = await project.pulls();

    await project.comment("mate", pull.number, "Add first.txt");
    await t.queue();
    await project.comment("mate", pull.number, "Add second.txt");
    const turns = t.turns().length;
    await t.queue();
    await t.queue();
    const questions = (await project.comments(pull.number)).filter((body) => body.includes("has a question"));
    expect([questions, t.turns().length]).toEqual([[expect.stringContaining("has had 1 round")], turns]);
    expect((await t.status()).status).toBe("needs_you");
    await project.comment("mate", pull.number, `${questions[0].replace(/^/gm, "> ")}\n\nGo on`);
    await t.queue();
    expect(t.remote("diff", "--name-only", "origin/main", `origin/${pull.branch}`)).toBe(
      "asks.txt\nfirst.txt\nsecond.txt",
    );
    expect(promptsOf(t)).not.toContain("Use red");
  });

  test("two queues at once take each issue once, oldest first and a bounded number at a time", async () => {
    const project = await newProject();
    const t = await team(project, { config: { parallel: 1 } });
    for (const file of ["slow.txt", "two.txt", "three.txt"]) await t.labelled("mate", file, goalFor(file));
    const both = [1, 2].map(() => t.start(["queue", "--label", "agent"]));
    await t.reached("slow");
    await until(() => both.every(({ seen }) => seen.stdout.includes("Working the issues")));
    await untilForge(async () => (await project.comments(1)).length > 0);
    expect((await t.cli("list", "--json")).json).toHaveLength(1);
    t.open("slow");
    await untilForge(async () => (await project.comments(3)).some((body) => body.includes("Pull request")));
    for (const { child } of both) child.kill("SIGTERM");
    expect((await Promise.all(both.map(({ result }) => result))).map(({ code }) => code)).toEqual([130, 130]);
    await t.queue();
    expect((await t.cli("list", "--json")).json.map(({ title }) => title)).toEqual([
      "three.txt",
      "two.txt",
      "slow.txt",
    ]);
    expect(await project.pulls()).toHaveLength(3);
    for (const number of [1, 2, 3]) expect(await project.comments(number)).toHaveLength(1);
  });
});

test("in a private repository on Gitea, which tells of no edit, any change to an outsider's issue needs a new label", async () => {
  const project = await gitea.newProject({ isPrivate: true });
  const t = await team(project);
  const [changed] = [await t.labelled("stranger", "One", "As first"), await project.openIssue("stranger", "Two", "")];
  await nextSecond();
  await project.editIssue("stranger", changed, { body: "As edited" });
  expect((await t.queue()).json).toMatchObject([
    { status: "refused", reason: expect.stringContaining("may have been edited") },
  ]);
});

test("where Gitea does not tell a reader from a writer, neither is heard, and that is said", async () => {
  const project = await gitea.newProject();
  const [owner] = project.repository.split("/");
  const readers = {
    name: "readers",
    permission: "read",
    units: ["repo.code", "repo.pulls"],
    includes_all_repositories: true,
  };
  const { id } = await project.api("boss", "POST", `/orgs/${owner}/teams`, readers);
  await project.api("boss", "PUT", `/teams/${id}/members/stranger`);
  const t = await team(project);
  const number = await t.labelled("mate", "One", goalFor("one.txt"));
  await project.comment("stranger", number, "A reader's words");
  expect((await t.queue()).stderr).toContain("whose access the forge does not tell");
  expect(t.turns()).toEqual([]);

  t.env.OUR_KEY = project.tokens.boss;
  await t.queue();
  expect(await project.pulls()).toHaveLength(1);
  expect(promptsOf(t)).not.toContain("A reader's words");
});
