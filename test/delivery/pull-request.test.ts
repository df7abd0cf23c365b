import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gateCommand, goal, install, stateOf } from "../support/returning.ts";
import { world } from "../support/world.ts";

const BRANCH = "steadyhand/work";
const URL = "https://forge.invalid/me/project/pull/7";
const TWO = `# Work\n${goal("First", "test -f G1")}${goal("Second", "test -f G2")}`;
const GH = `printf '%s\\n' "$@" > $CONTROL/args; cat > $CONTROL/body; echo ${URL}`;

/** A finished plan, a bare origin that has main, and a `gh` that records what it is given. */
async function finished(brief = TWO, options = {}) {
  const w = world({ roles: { reviewer: null }, owner: (t) => t.write(t.goal), ...options });
  const origin = join(w.root, "origin.git");
  w.git("init", "--bare", origin);
  w.git("remote", "add", "origin", origin);
  w.git("push", "-u", "origin", "main");
  w.commit({ unpushed: "" });
  expect((await w.run(brief)).code).toBe(0);
  install(w, "gh", GH);
  return {
    ...w,
    pr: async (...args) => (await w.cli("merge", "--pr", "--json", ...args)).json,
    pushed: () =>
      w.git("-C", origin, "for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads/steadyhand"),
    body: () => readFileSync(join(w.control, "body"), "utf8"),
  };
}

const failure = (words) => ({ error: { code: "PULL_REQUEST_FAILED", message: expect.stringContaining(words) } });

test("--pr counts the unpushed commits that a sync brought", async () => {
  const w = await finished(`# Work\n${goal("First", "test -f G1")}`);
  w.commit({ private: "" });
  await w.cli("sync");
  expect((await w.pr()).warnings).toEqual(["It includes 2 commits from outside the plan that origin/main lacks."]);
});

test("--pr pushes the branch, has gh open a pull request on a forge that only it knows, and leaves the checkout alone", async () => {
  const w = await finished();
  w.write({ G1: "in the way of a merge" });
  const { refs, ...before } = stateOf(w);

  const warnings = ["It includes 1 commit from outside the plan that origin/main lacks."];
  expect(await w.pr()).toMatchObject({ outcome: "opened", url: URL, remote: "origin", base: "main", warnings });
  expect(w.pushed()).toBe(`${BRANCH} ${w.git("rev-parse", BRANCH)}`);
  expect(w.lines("args").join(" ")).toBe(`pr create --head ${BRANCH} --base main --title Work --body-file -`);
  expect(w.body()).toMatch(
    /First.*Second.*What is shown.*`test -f G2` fails without this change.*Notices.*origin\/main lacks/s,
  );
  expect(stateOf(w)).toMatchObject(before);
  expect(w.git("for-each-ref")).toContain(refs);
  expect((await w.log()).at(-1)).toMatchObject({ kind: "note", text: expect.stringContaining(URL) });

  install(w, "gh", `printf 'a pull request for branch "x" into branch "main" already exists:\\n${URL}\\n' >&2; exit 1`);
  expect(await w.pr()).toMatchObject({ outcome: "updated", url: URL });
});

test("part of a plan goes to a branch of its own, and a fork is named with its owner", async () => {
  const w = await finished();
  w.git("remote", "add", "fork", "https://forge.invalid/me/project.git");
  w.git("config", "remote.fork.pushUrl", join(w.root, "origin.git"));
  w.git("config", "remote.pushDefault", "fork");
  w.git("switch", "-c", "never-pushed");

  expect(await w.pr("--through", "G1")).toMatchObject({ remote: "fork", base: null, goals: ["G1"] });
  expect(w.pushed()).toBe(`${BRANCH}-through-g1 ${w.git("rev-parse", `${BRANCH}^`)}`);
  expect(w.lines("args").join(" ")).toContain(`--head me:${BRANCH}-through-g1 --title Work, through G1 `);
  expect(w.body()).toMatch(/^(?!.*Second).*This has only G1 of its plan\./s);
});

test("a pull request leaves out the goals that an earlier one has merged, also by squash", async () => {
  const w = await finished(`${TWO}${goal("Third", "test -f G3")}`, {
    owner: (t) => {
      t.write(t.goal);
      return t.call("report", {
        status: "done",
        summary: "Done.",
        commitMessage: t.goal === "G3" ? "Third\n\nAnd why." : undefined,
      });
    },
  });
  w.git("merge", "--squash", `${BRANCH}~2`);
  w.commit({});
  w.commit({ later: "" });
  w.git("push", "origin", "main");

  await w.pr("--through", "G2");
  expect(w.body()).toMatch(/^(?!.*(First|Third)).*This has only G2 of its plan\..*Second.*It builds on G1,/s);
  await w.pr();
  expect(w.body()).toMatch(/^(?!.*First).*Second.*Third.*It builds on G1, whose work is merged already\./s);
  expect(w.body()).toContain("**G3** Third\n\n> And why.\n");
});

test("from an organisation's fork, which `gh pr create` refuses, gh sends the request to the API", async () => {
  const w = await finished(`# Work\n${goal("First", "test -f G1")}`);
  w.git("remote", "add", "fork", "https://forge.invalid/acme/project-fork.git");
  w.git("config", "remote.fork.pushUrl", join(w.root, "origin.git"));
  w.git("config", "remote.pushDefault", "fork");
  w.git("switch", "-c", "never-pushed");
  const api = "api --hostname forge.invalid repos/acme/project/pulls";
  install(
    w,
    "gh",
    `case "$*" in
      "repo view "*) printf 'https://forge.invalid/acme/project\\ntrunk\\n' ;;
      "${api} --method GET --raw-field head=acme:${BRANCH} "*) test ! -f $CONTROL/body || echo ${URL} ;;
      "${api} --input - "*) cat > $CONTROL/body; echo ${URL} ;;
      *) echo "Head sha can't be blank" >&2; exit 1 ;;
    esac`,
  );
  expect(await w.pr()).toMatchObject({ outcome: "opened", url: URL });
  expect(JSON.parse(w.body())).toEqual({
    head: `acme:${BRANCH}`,
    head_repo: "acme/project-fork",
    base: "trunk",
    title: "Work",
    body: expect.stringContaining("First"),
    maintainer_can_modify: false,
  });
  expect(await w.pr()).toMatchObject({ outcome: "updated", url: URL });
});

test("a description that is too long for GitHub is cut and says so, and a secret in it is masked", async () => {
  const token = "dummy-0123456789abcdef";
  const criteria = Array.from(
    { length: 80 },
    () => `- ${"Long words. ".repeat(80)}Check: \`true\`\n  Behaviour: unchanged`,
  ).join("\n");
  const w = await finished(`# Work\n\n## Goal: Use ${token}\n\n${criteria}\n`, { env: { SERVICE_TOKEN: token } });
  expect((await w.pr()).outcome).toBe("opened");
  expect(w.body().length).toBeGreaterThan(20_000);
  expect(w.body().length).toBeLessThanOrEqual(65_536);
  expect(w.body()).toContain("This is cut to fit");
  expect(w.body()).not.toContain(token);
});

test("each way that a pull request can fail says how far it got, and no push is forced", async () => {
  const w = await finished();
  const withoutGh = await w.start(["merge", "--pr", "--json"], { env: { PATH: w.env.PATH.split(":")[1] } }).result;
  expect(withoutGh).toMatchObject({ code: 1, json: failure("`gh` is not on PATH") });

  w.write({ ".git/hooks/pre-push": "#!/bin/sh\necho the hook says no; exit 1\n" });
  chmodSync(join(w.repo, ".git/hooks/pre-push"), 0o755);
  expect(await w.pr()).toEqual(failure("the hook says no"));
  w.write({ ".git/hooks/pre-push": `#!/bin/sh\n${gateCommand("push")}\n` });
  const interrupted = w.start(["merge", "--pr"]);
  await w.reached("push");
  interrupted.child.kill("SIGINT");
  expect([(await interrupted.result).code, w.processes(), w.pushed()]).toEqual([130, [], ""]);
  w.open("push");

  install(w, "gh", "echo 'run gh auth login' >&2; exit 4");
  expect(await w.pr()).toEqual(failure("was pushed to origin, but gh named no pull request"));

  w.git("switch", BRANCH);
  w.git("rm", "G2");
  w.commit({});
  expect((await w.pr()).error.code).toBe("CHECKS_FAILED");
  w.git("push", "origin", BRANCH);
  const theirs = w.pushed();
  w.git("reset", "--hard", "HEAD^");
  expect(await w.pr()).toEqual(failure("could not be pushed"));
  expect(w.pushed()).toBe(theirs);

  w.git("remote", "remove", "origin");
  expect(await w.pr()).toEqual(failure("git remote add origin"));
});
