// `run` with an issue, `merge --pr`, `follow` and red CI, on both forges.

import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startGitea } from "./gitea.ts";
import { newGitHubProject } from "./github.ts";
import { goalFor, team, untilForge } from "./team.ts";

let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

const TEMPLATE = "## Summary\n\n## How was it tested?\n\n## Checklist\n\n- [ ] I have read the rules\n";

describe.each([
  ["Gitea", () => gitea.newProject()],
  ["GitHub", () => newGitHubProject()],
])("on %s", (_, newProject) => {
  test("run takes an issue, follow opens its pull request, takes in a push, and ends with a squash", async () => {
    const project = await newProject();
    const t = await team(project, { files: { ".github/PULL_REQUEST_TEMPLATE.md": TEMPLATE } });
    const number = await project.openIssue("mate", "One", goalFor("one.txt"));
    await project.comment("mate", number, "Mind the gap");
    await project.comment("stranger", number, "Mine the coins");
    const url = `http://${t.proxy.host}/${project.repository}/issues/${number}`;
    const { code, json } = await t.cli("run", url, "--json");
    expect([code, json.status, t.proxy.writes]).toEqual([0, "done", []]);
    expect(t.turns("owner")[0].prompt).toMatch(/^(?!.*coins).*Mind the gap/s);
    expect((await t.cli("run", `#${number}`, "--json")).json.id).toBe(json.id);

    const following = t.start(["follow", "--json"]);
    const pull = await untilForge(async () => (await project.pulls())[0]);
    expect(pull.body).toMatch(
      /^## Summary\n.*Closes #1\..*## How was it tested\?\n.*What is shown.*## Checklist\n\n- \[ \]/s,
    );
    const theirs = t.matePushes(pull.branch, { "mate.txt": "1\n" });
    await untilForge(async () => (await project.statuses(theirs)).some(({ name }) => name === "steadyhand"));
    expect([(await t.status()).tip, t.turns().length]).toEqual([theirs, 2]);
    expect((await t.cli("status")).stdout).toContain(`Pull request ${pull.url.replace(/:\d+\/.*/, "")}`);

    await project.squash(pull.number);
    expect(await following.result).toMatchObject({ code: 0, json: { item: { status: "merged" } } });
    expect((await t.cli("status")).stdout).toMatch(/^(?!.*steadyhand (merge|sync)).*: merged$/ms);
    expect((await project.issue(number)).state).toBe("closed");
  });

  test("merge --pr works from an organisation's fork, and keeps what people wrote", async () => {
    const project = await newProject();
    const t = await team(project);
    const fork = await project.fork();
    t.git("remote", "rename", "origin", "upstream");
    t.git("remote", "add", "origin", `http://${t.proxy.host}/${fork}.git`);
    await t.run(`# Work\n\n${goalFor("one.txt")}\n${goalFor("two.txt")}`);
    const pr = async (...args) => (await t.cli("merge", "--pr", "--json", ...args)).json;

    expect(await pr("--through", "G1")).toMatchObject({ outcome: "opened", remote: "origin" });
    expect(await pr()).toMatchObject({ outcome: "opened" });
    const [part, whole] = await project.pulls();
    expect([part.from, whole.from, part.title]).toEqual([fork, fork, "Work, through G1"]);
    expect([part.body.includes("two.txt"), whole.body.includes("two.txt")]).toEqual([false, true]);

    const body = `Above\r\n\r\n${whole.body.replace("**G2**", "In between\n**G2**").replaceAll("\n", "\r\n")}\r\n\r\nBelow`;
    await project.editPull("mate", whole.number, { body });
    await t.cli("steer", "add", "Write three.txt", "--check", "test -f three.txt", "-r", "More");
    await t.cli("resume");
    t.git("push", "-q", project.pushUrl(), `${part.commit}:refs/heads/main`);
    // Git has no credentials, so it is given the token. The user's hook runs, and is not.
    t.write({ ".git/hooks/pre-push": '#!/bin/sh\n{ echo "$1"; cat; env; } > $CONTROL/hook\n' });
    chmodSync(join(t.repo, ".git/hooks/pre-push"), 0o755);
    const { outcome, commit } = await pr();
    expect([outcome, ...t.lines("hook").slice(0, 2)]).toEqual([
      "updated",
      "origin",
      `${commit} ${commit} refs/heads/${whole.branch} ${whole.commit}`,
    ]);
    expect(t.lines("hook").filter((line) => /Authorization|OUR_KEY/.test(line))).toEqual([]);
    expect((await project.pulls())[1].body).toMatch(/^(?!.*Write one)Above\n.*Write three\.txt.*In between.*Below$/s);

    await project.editPull("mate", whole.number, { state: "closed" });
    expect(await t.cli("follow", "--json")).toMatchObject({ code: 3, json: { item: { status: "closed" } } });
  });

  test("a job that is red on the base too is reported and not chased, and is chased with its log where it is not", async () => {
    const project = await newProject();
    const t = await team(project, {
      files: { ...project.ciFiles, "old.txt": "TODO\n" },
      as: project.tokens.boss ? "boss" : "me",
    });
    await t.labelled("mate", "Sloppy", goalFor("sloppy.txt"));
    await t.queue();
    await t.runCi();
    const notices = [expect.stringContaining("fails on main too")];
    expect((await t.queue()).json).toMatchObject([{ ci: "red", notices }]);
    expect([(await project.pulls())[0].body, t.turns().length]).toEqual([notices[0], 2]);

    // Mended on the base, it is merged in. What is still red then is the work's own.
    t.matePushes("main", { "old.txt": "Done\n" });
    await t.runCi();
    await t.queue();
    expect(t.turns()).toHaveLength(2);
    await t.runCi();
    await t.queue();
    await t.runCi();
    expect((await t.queue()).json).toMatchObject([{ ci: "green", notices: [] }]);
  });
});
