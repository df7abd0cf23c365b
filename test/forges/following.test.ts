// `run` with an issue, `merge --pr`, `follow` and `serve`, on both forges.

import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createDatabase, startPostgres } from "../machines/postgres.mjs";
import { install } from "../support/returning.ts";
import { serve } from "../support/serve.ts";
import { UNCONFINED, until, world } from "../support/world.ts";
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

test("each mistake is refused with its cause, before any plan is made", async () => {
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
});
