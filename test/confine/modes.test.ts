// What is in force, and what the user is told when confinement is missing or in the way.

import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ONE_GOAL, UNCONFINED, world } from "../support/world.ts";
import { briefWith, changeTools, confined, homeWorld } from "./support.ts";

const onLinux = test.runIf(process.platform === "linux");
const doctor = async (w) =>
  (await w.cli("doctor", "--json")).json.findings.find(({ check }) => check === "confinement");

function without(mode) {
  const w = world({ config: { confine: { mode } } });
  return Object.assign(w, { bin: changeTools(w, { except: ["bwrap"] }) });
}

confined("run, status, doctor and the agent's prompt say what is in force", async () => {
  const w = world();
  expect((await w.cli("plan", "-m", ONE_GOAL, "--json")).json.confinement).toBe(null);
  const { json, stderr } = await w.cli("accept", "--json");
  expect(json).toMatchObject({ status: "done", confinement: "bubblewrap", notices: [] });
  expect(stderr).toContain(
    `Confined by bubblewrap: agents and checks write only to their checkout, a temporary folder, caches, ${w.control}.`,
  );
  for (const { prompt } of w.turns())
    expect(prompt).toContain(`package caches, \`${w.control}\`. All else is read-only`);
  expect(await doctor(w)).toMatchObject({
    status: "ok",
    message: expect.stringContaining("write outside the checkout was refused"),
  });
});

describe("on a machine that cannot confine", () => {
  onLinux("auto runs, with one notice that has the command to mend it", async () => {
    const w = without("auto");
    const { json } = await w.run();
    const notice = { kind: "unconfined", text: expect.stringMatching(/not installed\. Run `sudo .* bubblewrap`/) };
    expect(json).toMatchObject({ status: "done", confinement: "none", notices: [notice] });
    expect(w.turns()[0].prompt).not.toContain("confined");
    expect(await doctor(w)).toMatchObject({ status: "warning", fix: expect.stringContaining("sudo") });
  });

  onLinux("a bubblewrap that is there and does not work counts as none, in its own words", async () => {
    const w = without("auto");
    writeFileSync(join(w.bin, "bwrap"), "#!/bin/sh\necho 'bwrap: No namespace for you' >&2; exit 1", { mode: 0o755 });
    const { json } = await w.run();
    expect(json).toMatchObject({
      status: "done",
      notices: [{ text: expect.stringContaining("No namespace for you") }],
    });
  });

  onLinux("required makes no plan, and starts none that there is", async () => {
    const w = without("required");
    expect(await w.run()).toMatchObject({ code: 1, json: { error: { code: "CANNOT_CONFINE" } } });
    expect((await w.status()).error.code).toBe("NO_PLAN");
    await w.cli("plan", "-m", ONE_GOAL);
    expect((await w.cli("accept", "--json")).json.error.code).toBe("CANNOT_CONFINE");
    expect(w.turns()).toEqual([]);
    expect(await doctor(w)).toMatchObject({ status: "failure" });
  });
});

test("with confinement off, that is said, and a tool call that names the user's checkout is a notice", async () => {
  const w = world({
    config: UNCONFINED,
    owner: async (t) => {
      const repo = t.control.replace(/control$/, "repo");
      const call = (id, more) => t.update({ sessionUpdate: "tool_call", toolCallId: id, status: "completed", ...more });
      await call("1", { title: "Write", locations: [{ path: `${repo}/a.js` }], rawInput: { content: `${repo}/text` } });
      await call("2", { title: "Run", rawInput: { command: `cat ${repo}/lib/b.js ${repo}-other/c ${t.cwd}/d` } });
      t.write("hello.txt");
    },
  });
  const { json, stderr } = await w.run();
  expect(json).toMatchObject({
    confinement: "none",
    notices: [{ kind: "outside", goal: "G1", paths: ["a.js", "lib/b.js"] }],
  });
  expect(stderr).toContain('Not confined: "confine.mode" is "off".');
  expect((await w.cli("report")).stdout).toContain("were not confined");
});

test("a repository's own file cannot loosen it", async () => {
  const w = world({ files: { "steadyhand.json": UNCONFINED } });
  expect((await w.run()).json.error).toEqual({
    code: "BAD_CONFIG",
    message: expect.stringContaining("belongs in config.json"),
  });
});

describe("a command that fails on the base", () => {
  const has = { "data/old": "", ".aws/config": "" };

  confined.each([
    ["setup", { setup: "echo > ~/data/new" }],
    ["a plan-wide check", { checks: ["echo > ~/data/new"] }],
  ])(
    "stops the plan if it is %s that is refused a write, and passes once the setting allows it",
    async (_, settings) => {
      const w = homeWorld({ has, files: { "steadyhand.json": settings } });
      const { error } = (await w.run()).json;
      expect(error.code).toBe("CONFINED");
      expect(error.message).toContain(
        `write to ${w.root}/data/new. If that is needed, the user can add "${w.root}/data" to "confine.writable"`,
      );
      expect([w.turns(), existsSync(join(w.root, "data/new"))]).toEqual([[], false]);

      w.configure({ confine: { writable: [w.control, "~/data"] } });
      expect((await w.cli("resume")).code).toBe(0);
      expect(existsSync(join(w.root, "data/new"))).toBe(true);
    },
  );

  confined("stops it if it needs what is hidden, which `visible` then shows with its variables", async () => {
    const checks = ['cat ~/.aws/config && test "$AWS_PROFILE"'];
    const w = homeWorld({ has, env: { AWS_PROFILE: "work" }, files: { "steadyhand.json": { checks } } });
    expect((await w.run()).json.error.message).toContain(`add "${w.root}/.aws" to "confine.visible"`);
    w.configure({ confine: { visible: ["~/.aws"] } });
    expect((await w.cli("resume")).code).toBe(0);
  });

  confined("passes once confinement is off, with setup run again for what it added to the home folder", async () => {
    const settings = { setup: "mkdir -p ~/.tool", checks: ["test -d ~/.tool && touch ~/data/new"] };
    const w = homeWorld({ has, files: { "steadyhand.json": settings } });
    expect((await w.run()).json.error.code).toBe("CONFINED");
    w.configure(UNCONFINED);
    expect((await w.cli("resume")).code).toBe(0);
    expect(await w.kinds()).not.toContain("baseline.red");
  });

  confined("stops it even if it does not say why", async () => {
    const w = homeWorld({ has, files: { "steadyhand.json": { checks: ["test -w ~/data/old"] } } });
    expect((await w.run()).json.error).toEqual({
      code: "CONFINED",
      message: expect.stringContaining("confine.writable"),
    });
  });

  confined("is only waived if it fails unconfined too", async () => {
    const w = homeWorld({ has, files: { "steadyhand.json": { checks: ["touch ~/data/new; test -f hello.txt"] } } });
    const { json, stderr } = await w.run();
    expect(json.status).toBe("done");
    expect(stderr).toContain("It is run once unconfined");
    expect(await w.kinds()).toContain("baseline.red");
  });
});

confined("a later check that is refused a write, and an agent that is, name the path and their setting", async () => {
  const w = homeWorld({ has: { "data/old": "" }, limits: { failedChecks: 2, failures: 1 } });
  await w.run(briefWith("touch ~/data/new"));
  const hint = (key) => `add "${w.root}/data" to "${key}"`;
  expect(w.turns()[1].prompt).toContain(hint("confine.writable"));
  expect((await w.cli("report")).stdout).toContain(hint("confine.writable"));

  const { agents } = JSON.parse(readFileSync(join(w.home, "config.json"), "utf8"));
  const a = { command: "sh", args: ["-c", 'touch ~/data/state && exec node "$@"', "sh", ...agents.a.args] };
  w.configure({ agents: { a } });
  expect((await w.run()).json.questions[0].text).toContain(hint("agents.a.writable"));
  w.configure({ agents: { a: { ...a, writable: ["~/data"] } } });
  expect((await w.run()).code).toBe(0);
});

confined(
  "setup has the user's credentials, and what it adds to the home folder is there for the check alone",
  async () => {
    const setup = 'test "$GH_TOKEN" && mkdir -p ~/.tool ~/.config/tool && cp ~/.ssh/key ~/.tool/fetched';
    const w = homeWorld({
      has: { ".ssh/key": "", ".config/other": "" },
      env: { GH_TOKEN: "x" },
      files: { "steadyhand.json": { setup } },
    });
    const run = await w.run(
      briefWith('test -f ~/.tool/fetched -a -d ~/.config/tool -a ! -e ~/.ssh/key -a -z "$GH_TOKEN"'),
    );
    expect(run.code, run.stderr).toBe(0);
    expect([".tool", ".config/tool"].filter((path) => existsSync(join(w.root, path)))).toEqual([]);
  },
);

confined("a check and an owner do not see each other's checkouts, even with all around them writable", async () => {
  const w = world({
    files: { "steadyhand.json": { checks: ["true"] } },
    owner: (t) =>
      t.sh("ls .. > hello.txt; ! mkdir ../check-1 && ! touch $CONTROL/../repo/file && touch $CONTROL/../file"),
  });
  w.configure({ confine: { writable: ["/"] } });
  const { code, json, stderr } = await w.run(briefWith("test ! -e ../work-1"));
  expect(code, stderr).toBe(0);
  expect(w.git("show", `${json.branch}:hello.txt`)).toBe("work-1\nwork-1.side");
  expect(existsSync(join(w.root, "file"))).toBe(true);
});

confined("dotfiles that are links keep their rules", async () => {
  const w = homeWorld({
    has: {
      "dotfiles/ssh/key": "",
      "dotfiles/config/gh/hosts.yml": "",
      "dotfiles/config/app/rc": "",
      "disk/cache/old": "",
    },
  });
  for (const [name, target] of [
    [".ssh", "dotfiles/ssh"],
    [".config", "dotfiles/config"],
    [".cache", `${w.root}/disk/cache`],
  ])
    symlinkSync(target, join(w.root, name));
  const hidden = [".ssh/key", "dotfiles/ssh/key", ".config/gh/hosts.yml"].map((path) => `! test -e ~/${path}`);
  const run = await w.run(
    briefWith([...hidden, "test -r ~/.config/app/rc", "touch ~/.cache/new ~/.config/new"].join(" && ")),
  );
  expect(run.code, run.stderr).toBe(0);
  expect(["disk/cache/new", ".config/new"].map((path) => existsSync(join(w.root, path)))).toEqual([true, false]);
});

confined("an agent keeps the cloud credentials that it signs in with, and its checks do not", async () => {
  const w = homeWorld({
    has: { ".aws/credentials": "key\n", ".claude/settings.json": '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}' },
    env: { AWS_PROFILE: "work" },
    owner: (t) => t.sh("(cat ~/.aws/credentials; echo $AWS_PROFILE) > hello.txt"),
  });
  const { agents } = JSON.parse(readFileSync(join(w.home, "config.json"), "utf8"));
  w.configure({ agents: { a: { ...agents.a, preset: "claude" } } });
  const { json } = await w.run(briefWith("test ! -e ~/.aws/credentials"));
  expect(w.git("show", `${json.branch}:hello.txt`)).toBe("key\nwork");
});

confined("the setup of `open` is the user's own", async () => {
  const w = homeWorld({ files: { "steadyhand.json": { setup: "touch ~/installed" } } });
  await w.run();
  expect(existsSync(join(w.root, "installed"))).toBe(false);
  await w.cli("open", "--json");
  expect(existsSync(join(w.root, "installed"))).toBe(true);
});
