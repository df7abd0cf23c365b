// Three labelled issues become three green pull requests. It is told on each forge.

import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { stateOf } from "../support/returning.ts";
import { goalFor, team } from "./team.ts";

export async function tellStory(project, { kills = false } = {}) {
  const t = await team(project, { files: project.ciFiles });
  const queue = () => t.queue({ kills });
  // The user is behind the remote, on a branch of their own, with changes.
  const start = t.matePushes("main", { "later.txt": "1\n" });
  t.git("switch", "-qc", "mine");
  t.commit({ "private.txt": "1\n" });
  t.write({ "README.md": "Edited.\n" });
  const { refs: _, ...checkout } = stateOf(t);
  const issues = [
    await t.labelled("mate", "Sloppy", goalFor("sloppy.txt")),
    await t.labelled("stranger", "Reported", `It is missing.\n\n${goalFor("outsider.txt")}<!-- hidden words -->`),
    await t.labelled("mate", "Shared", goalFor("shared.txt")),
  ];
  await project.openIssue("mate", "Not labelled", goalFor("unwanted.txt"));

  const first = await queue();
  expect(first.json.map(({ issue, status }) => [issue.number, status])).toEqual(
    issues.map((number) => [number, "open"]),
  );
  const pulls = async () => {
    const all = await project.pulls();
    expect(all).toHaveLength(3);
    return issues.map((number) => all.find(({ body }) => body.includes(`Closes #${number}.`)));
  };
  const [sloppy, reported, shared] = await pulls();
  for (const { commit } of [sloppy, reported, shared]) expect(t.remote("rev-parse", `${commit}^`)).toBe(start);
  expect(sloppy.body).toMatch(
    /Write sloppy\.txt.*What is shown.*`grep -q agent sloppy\.txt` fails without this change/s,
  );
  expect(`${sloppy.body}\n${t.remote("log", "--format=%B", sloppy.commit)}`).not.toMatch(/fixes #99|@mate/i);
  // An outsider's goal and check are only words to the planner.
  expect(t.turns("planner")[0].prompt).toMatch(/^> Check: `grep -q agent outsider\.txt`$/m);
  expect(t.turns("planner")[0].prompt).not.toContain("hidden words");

  const turns = t.turns().length;
  await project.comment("stranger", reported.number, "Add stranger.txt");
  await project.comment("lint-bot", reported.number, "Add bot.txt");
  await project.comment("mate", reported.number, "Thanks, looks good!");
  const writes = t.proxy.writes.length;
  await queue();
  expect([t.turns().length, t.proxy.writes.length]).toEqual([turns, writes]);

  await t.runCi();
  await project.review("mate", reported.number, "Add notes.txt", [
    { path: "planned.txt", line: 1, body: "Add tests.txt" },
  ]);
  await project.editPull("mate", reported.number, { body: `Mate wrote this.\n\n${reported.body}` });
  const moved = t.matePushes("main", { "shared.txt": "mate\n" });
  await queue();
  await t.runCi();
  const last = await queue();

  expect(last.json.map(({ ci }) => ci)).toEqual(["green", "green", "green"]);
  const after = await pulls();
  for (const [index, { commit, url }] of after.entries()) {
    const before = [sloppy, reported, shared][index].commit;
    expect(t.remote("rev-parse", `${commit}^`)).toBe(before);
    for (const one of [before, commit]) {
      const ours = (await project.statuses(one)).filter(({ name }) => name === "steadyhand");
      expect(ours).toEqual([
        { name: "steadyhand", state: "success", description: expect.stringMatching(/^1 check passed\. .*1 shown/) },
      ]);
    }
    expect(await project.comments(issues[index])).toEqual([expect.stringContaining(url.split("/").slice(3).join("/"))]);
  }
  expect(t.remote("show", `${after[0].commit}:sloppy.txt`)).toBe("agent");
  const chased = t.turns("owner").find(({ prompt }) => prompt.includes("Make CI pass")).prompt;
  expect(chased).toMatch(/^> sloppy\.txt has a TODO\. \[secret\]$/m);

  expect(t.remote("diff", "--name-only", reported.commit, after[1].commit)).toBe("notes.txt\ntests.txt");
  expect(t.turns("owner").find(({ prompt }) => prompt.includes("Address 2 comments")).prompt).toContain(
    "`planned.txt:1`",
  );
  const reply = expect.stringContaining(`Done in ${after[1].commit}`);
  expect((await project.lineComments(reported.number)).slice(1)).toEqual([
    { path: "planned.txt", line: 1, body: reply },
  ]);
  expect((await project.comments(reported.number)).slice(3)).toEqual([reply]);
  expect(after[1].body).toMatch(/^Mate wrote this\..*Address 2 comments/s);

  expect([t.remote("rev-parse", `${after[2].commit}^2`), t.remote("show", `${after[2].commit}:shared.txt`)]).toEqual([
    moved,
    "agent and mate",
  ]);

  const plans = (await t.cli("list", "--json")).json;
  expect(plans.map(({ status, goals }) => [status, goals.length])).toEqual(Array(3).fill(["done", 2]));
  expect(stateOf(t)).toMatchObject(checkout);
  const search = () =>
    execFileSync("grep", ["-rlF", project.tokens.me, t.home, t.repo, t.control, t.env.HOME], { encoding: "utf8" });
  expect(search).toThrow(expect.objectContaining({ status: 1 }));
  expect(first.stderr + last.stderr).not.toContain(project.tokens.me);

  // A frozen worker or a slow forge has added a copy of each of our comments.
  const ours = () =>
    Promise.all([
      project.comments(issues[1]),
      project.comments(reported.number),
      project.lineComments(reported.number),
    ]);
  const said = await ours();
  if (!kills) {
    await project.comment("me", issues[1], said[0][0]);
    await project.comment("me", reported.number, said[1].at(-1));
    await project.reply("me", reported.number, said[2].at(-1));
  }
  await project.squash(sloppy.number);
  await queue();
  expect(await ours()).toEqual(said);
  const { plan } = last.json[0];
  expect((await t.status(plan)).item).toMatchObject({ status: "merged", pullRequest: { number: sloppy.number } });
  expect((await t.cli("clean", plan, "--dry-run", "--json")).json.checkouts).toEqual([]);
  expect(await project.comments(issues[0])).toEqual([expect.stringContaining("The work is merged.")]);
  return t;
}
