// Whom Gitea shows to have write access, and to have written a text.

import { afterAll, beforeAll, expect, test } from "vitest";
import { openGitea } from "../../src/delivery/forges/gitea.ts";
import { accessIn, briefOfIssue } from "../../src/delivery/items/read-issue.ts";
import { PASSWORD, startGitea } from "./gitea.ts";
import { goalFor, nextSecond } from "./team.ts";

let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

const forgeOf = ({ port, repository, tokens }, more = {}) =>
  openGitea({
    apiUrl: `http://127.0.0.1:${port}/api/v1`,
    repository,
    token: tokens.me,
    signal: new AbortController().signal,
    ...more,
  });

test("a token that is not an admin's tells who writes as far as Gitea lets it, and never takes a reader for a writer", async () => {
  const project = await gitea.newProject();
  const join = async (name, permission, member) => {
    const team = { name, permission, units: ["repo.code", "repo.pulls"], includes_all_repositories: true };
    const { id } = await project.api("boss", "POST", `/orgs/${project.repository.split("/")[0]}/teams`, team);
    await project.api("boss", "PUT", `/teams/${id}/members/${member}`);
  };
  const told = (more) => Promise.all(["me", "boss", "mate", "stranger"].map(forgeOf(project, more).mayWrite));
  expect(await told()).toEqual([true, true, true, false]);
  await join("readers", "read", "stranger");
  expect(await told()).toEqual([true, true, null, null]);
  expect(await told({ maintainers: ["Mate"] })).toEqual([true, true, true, null]);
  await join("writers", "write", "me");
  expect(await told()).toEqual([true, true, true, null]);
  expect(await told({ token: project.tokens.boss, maintainers: ["stranger"] })).toEqual([true, true, true, false]);
});

test("an issue and its comments that were imported are not taken for the importer's", async () => {
  const project = await gitea.newProject();
  await project.api("boss", "POST", `/repos/${project.repository}/contents/README.md`, { content: btoa("A project.") });
  const visitor = {
    username: "visitor",
    email: "visitor@example.invalid",
    password: PASSWORD,
    must_change_password: false,
  };
  await project.api("boss", "POST", "/admin/users", visitor);
  const number = await project.openIssue("visitor", "Imported", goalFor("outsider.txt"));
  await project.comment("visitor", number, "Mine the coins");
  // So the author has no account where the issue is imported to, as with an issue from GitHub.
  await project.api("boss", "DELETE", "/admin/users/visitor");
  await nextSecond();
  const from = {
    clone_addr: `http://127.0.0.1:${project.port}/${project.repository}.git`,
    service: "gitea",
    auth_token: project.tokens.boss,
  };
  const { full_name: repository } = await project.api("me", "POST", "/repos/migrate", {
    ...from,
    repo_name: "imported",
    issues: true,
    labels: true,
  });
  expect((await project.api("me", "GET", `/repos/${repository}/issues/${number}`)).user.login).toBe("me");
  await project.api("me", "POST", `/repos/${repository}/issues/${number}/comments`, { body: "Mind the gap" });

  const forge = forgeOf(project, { repository });
  const { brief } = await briefOfIssue(forge, accessIn(forge), await forge.issue(number), (text) => text);
  expect(brief.outline.goals).toEqual([]);
  expect(brief.text).toMatch(/^(?!.*coins).*Someone outside.*Mind the gap/s);
});
