// What is the same on every forge: `serve`, tokens, confinement, budgets, a shared store and mistakes.

import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createDatabase, startPostgres } from "../machines/postgres.mjs";
import { install } from "../support/returning.ts";
import { serve } from "../support/serve.ts";
import { UNCONFINED, until, world } from "../support/world.ts";
import { newGitHubProject } from "./github.ts";
import { goalFor, team } from "./team.ts";

test("serve works the config's queues, shows their links, and notifies", async () => {
  const project = await newGitHubProject();
  const t = await team(project);
  const notify = {
    targets: { file: { type: "command", command: `cat >> ${t.control}/told; echo >> ${t.control}/told` } },
  };
  t.configure({
    ...t.settings,
    notify,
    queues: [
      { repo: join(t.root, "missing"), label: "agent" },
      { repo: t.repo, label: "agent" },
    ],
  });
  await t.labelled("mate", "One", goalFor("one.txt"));
  const api = await serve(t);
  const { items } = await api.when("/plans", (list) => list.items[0]?.item?.pullRequest);
  const [{ url }] = await project.pulls();
  expect((await api.get(`/plans/${items[0].id}`)).item).toMatchObject({
    followed: true,
    pullRequest: { url },
    issue: { number: 1 },
  });
  const told = await until(() => t.lines("told").find((line) => line.includes('"pull_request"')));
  expect(JSON.parse(told)).toMatchObject({ title: "One has a pull request", url });
  expect((await t.cli("list")).stdout).toContain(url);
  expect((await api.stop()).stderr).toMatch(/The queue agent of .*missing: /);
});

test("the login of gh is enough, and no agent gets a token even when it is not confined", async () => {
  const project = await newGitHubProject();
  const t = await team(project, { env: { OUR_KEY: "", GH_TOKEN: "dummy-of-another-forge" } });
  const [[host, { tokenEnv: _, ...entry }]] = Object.entries(t.settings.forges);
  t.configure({ forges: { [host]: entry }, confine: { mode: "off" } });
  t.git("config", "credential.helper", `store --file ${t.control}/credentials`);
  await t.labelled("mate", "One", goalFor("one.txt"));
  const refused = await t.cli("queue", "--label", "agent", "--once", "--json");
  expect(refused).toMatchObject({
    code: 2,
    json: { error: { code: "NO_FORGE", message: expect.stringContaining("gh auth login") } },
  });

  install(t, "gh", `test "$*" = "auth token --hostname ${host}" && echo ${project.tokens.me}`);
  await t.queue();
  expect(await project.pulls()).toHaveLength(1);
  expect(readFileSync(join(t.control, "turns.jsonl"), "utf8")).not.toMatch(/ghp_|dummy-of-another-forge/);
  expect(readdirSync(t.control)).not.toContain("credentials");
});

test("no agent or check of any plan gets a configured forge's token, in the variable that it has by default", async () => {
  const config = { ...UNCONFINED, forges: { "forge.invalid": { kind: "gitea" } } };
  const w = world({ config, env: { GITEA_TOKEN: "dummy-0123456789" } });
  const { json } = await w.run('# Greet\n\n## Goal: Greet\n\nCheck: `test -f hello.txt && test -z "$GITEA_TOKEN"`\n');
  expect([json.status, w.turns().map(({ env }) => env.GITEA_TOKEN)]).toEqual(["done", [undefined, undefined]]);
});

test("a remote that names an alias in the user's SSH settings leads to the forge behind it", async () => {
  const project = await newGitHubProject();
  const t = await team(project);
  t.configure({ forges: { "forge.invalid": t.settings.forges[t.proxy.host] } });
  t.git("remote", "set-url", "origin", `git@work:${project.repository}.git`);
  install(t, "ssh", `test "$*" = "-G -- work" && printf 'user git\\nhostname forge.invalid\\nport 22\\n'`);
  project.editIssue("mate", project.openIssue("mate", "Closed", ""), { state: "closed" });
  for (const name of ["#1", `https://forge.invalid/${project.repository}/issues/1`])
    expect((await t.cli("run", name, "--json")).json.error.message).toContain("/issues/1 is closed");
});

test("after --until, a queue's plan pauses, and it takes no more issues", async () => {
  const project = await newGitHubProject();
  const t = await team(project, { config: { parallel: 1 }, env: { TZ: "UTC" } });
  for (const file of ["slow.txt", "two.txt"]) await t.labelled("mate", file, goalFor(file));
  // The queue's clock jumps as its first owner goes on.
  const clock = `const { now } = Date;
    Date.now = () => now() + (require("fs").existsSync("${t.control}/slow.open") ? 240_000 : 0);`;
  t.write({ "../clock.cjs": clock });
  const end = new Date(Date.now() + 240_000).toISOString().slice(11, 16);
  const args = ["queue", "--label", "agent", "--once", "--until", end];
  const { result } = t.start(args, { node: ["--require", join(t.root, "clock.cjs")] });
  await t.reached("slow");
  t.open("slow");
  expect((await result).code).toBe(0);
  expect((await t.cli("list", "--json")).json).toMatchObject([{ title: "slow.txt", status: "paused" }]);
  expect([project.pulls(), project.comments(1), project.comments(2)]).toEqual([
    [],
    [expect.stringContaining("paused")],
    [],
  ]);
});

test("on a shared store, a pull request's head does not move as a goal lands, but only once the plan is done", async () => {
  const server = await startPostgres();
  onTestFinished(() => server.remove());
  const project = await newGitHubProject();
  const t = await team(project, { env: { STEADYHAND_DATABASE_URL: await createDatabase(server.url) } });
  t.git("config", "credential.helper", "!f() { echo username=mate; echo password=dummy; }; f");
  await t.labelled("mate", "One", goalFor("one.txt"));
  await t.queue();
  const [pull] = project.pulls();

  for (const file of ["two.txt", "asks.txt"])
    await t.cli("steer", "add", `Write ${file}`, "--check", `test -f ${file}`, "-r", "More");
  await t.queue();
  const { status, branch } = await t.status();
  const filesOf = (commit) => t.remote("diff", "--name-only", "origin/main", commit);
  expect([status, filesOf(`origin/${branch}`)]).toEqual(["needs_you", "one.txt\ntwo.txt"]);
  expect(project.pulls()).toMatchObject([{ commit: pull.commit }]);

  project.comment("mate", pull.number, "Use blue");
  await t.queue();
  expect(project.pulls().map(({ commit }) => filesOf(commit))).toEqual(["asks.txt\none.txt\ntwo.txt"]);
});

test("a queue does not run unconfined, and runs no hook in the user's checkout", async () => {
  const project = await newGitHubProject();
  const t = await team(project);
  await t.labelled("mate", "Asks", goalFor("asks.txt"));
  t.write({ ".git/hooks/pre-push": "#!/bin/sh\nexit 1\n" });
  chmodSync(join(t.repo, ".git/hooks/pre-push"), 0o755);
  const bare = join(t.root, "bin-without-bwrap");
  mkdirSync(bare);
  for (const name of readdirSync(t.env.PATH).filter((one) => one !== "bwrap"))
    symlinkSync(join(t.env.PATH, name), join(bare, name));
  const unconfined = async (...args) =>
    (await t.start([...args, "--json"], { env: { PATH: bare } }).result).json.error?.code;

  expect([await unconfined("queue", "--label", "agent", "--once"), t.proxy.writes]).toEqual(["CANNOT_CONFINE", []]);
  await t.queue();
  // Nor does its plan, whichever command drives it.
  await t.cli("pause");
  await t.cli("answer", "Use blue");
  expect([await unconfined("resume"), t.turns().length]).toEqual(["CANNOT_CONFINE", 1]);
  await t.queue();
  expect(await project.pulls()).toHaveLength(1);
});

test("each mistake is refused with its cause", async () => {
  const project = await newGitHubProject();
  const t = await team(project);
  const errorOf = async (args, env) => (await t.start([...args, "--json"], { env }).result).json.error;
  const failure = (code, words) => expect.objectContaining({ code, message: expect.stringContaining(words) });
  const site = `http://${t.proxy.host}`;
  project.editIssue("mate", project.openIssue("mate", "Closed", ""), { state: "closed" });
  project.openPull("other", "0".repeat(40));
  expect(await errorOf(["run", "#1"])).toEqual(failure("BAD_BRIEF", "is closed"));
  expect(await errorOf(["run", "#2"])).toEqual(failure("BAD_BRIEF", "is a pull request"));
  expect(await errorOf(["run", `${site}/acme/app/pull/2`])).toEqual(failure("BAD_BRIEF", "no issue's address"));
  expect(await errorOf(["run", `${site}/acme/other/issues/1`])).toEqual(failure("NO_FORGE", "acme/other"));
  expect(await errorOf(["queue", "--label", "agent"], { OUR_KEY: "wrong-token" })).toEqual(
    failure("FORGE_FAILED", "The token is wrong"),
  );
  expect(await errorOf(["queue", "--label", "agent"], { OUR_KEY: "" })).toEqual(failure("NO_FORGE", "Set OUR_KEY."));
  expect(await errorOf(["queue"])).toEqual(failure("BAD_USAGE", "--label"));

  const broken = await t.labelled("mate", "Broken", "```\n## Goal: Hidden\n");
  expect((await t.queue()).json).toMatchObject([{ status: "refused" }]);
  expect(project.comments(broken)).toEqual([expect.stringContaining("never closed")]);
  expect((await t.queue()).json).toEqual([]);
  t.configure({});
  expect(await errorOf(["run", "#1"])).toEqual(failure("NO_FORGE", `Add "${t.proxy.host}" to "forges"`));
  expect((await t.cli("list", "--json")).json).toEqual([]);

  t.configure(t.settings);
  expect((await t.cli("run", `#${project.openIssue("mate", "Vague", "")}`, "--json")).json.status).toBe("draft");
  expect(await errorOf(["follow"])).toEqual(failure("WRONG_STATE", "steadyhand accept"));
});
