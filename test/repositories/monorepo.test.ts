// Plans that are started in a package of a monorepo.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { attachedWorld, harness } from "../attached/support.ts";
import { BOT, ROOM } from "../discord/server.ts";
import { discordWorld } from "../discord/support.ts";
import { serve, withChatAgents } from "../support/serve.ts";
import { ONE_GOAL, world } from "../support/world.ts";

const WEB = {
  "steadyhand.json": { checks: ["false"] },
  "apps/web/steadyhand.json": { checks: ["test -f src/page.js"] },
  "apps/web/src/page.js": "",
};
const IN_WEB = { roles: { reviewer: null }, owner: (t) => t.write("apps/web/hello.txt") };
const at = (w, folder, ...args) => w.start(args, { cwd: join(w.repo, folder), input: ONE_GOAL }).result;

test("the nearest steadyhand.json counts, committed or not, and its paths start from its folder", async () => {
  const w = world({ ...IN_WEB, files: { ...WEB, ".gitignore": ".env\nready\n" } });
  const checks = ["test -f ready && test -f .env && test -f ../../.env"];
  const config = { setup: "touch ready", copy: [".env", "../../.env"], checks };
  w.write({ ".env": "", "apps/web/.env": "", "apps/web/steadyhand.json": config });
  const { json, stderr } = await at(w, "apps/web/src", "run", "-", "--json");
  expect(json).toMatchObject({ status: "done", folder: "apps/web", checks });
  expect(stderr).toContain("apps/web/steadyhand.json counts");
  expect(stderr).not.toContain("uncommitted");
  expect((await at(w, "apps", "plan", "-", "--json")).json.checks).toEqual(["false"]);

  const shell = await w.start(["open", json.id], { input: "pwd; test -f ready", env: { SHELL: "/bin/sh" } }).result;
  expect(shell).toMatchObject({ code: 0, stdout: expect.stringMatching(/opened\/.*\/apps\/web\n$/) });
});

test("a package's config, its `guard` and the scripts that its checks reach are guarded", async () => {
  const w = world({
    files: {
      "apps/web/steadyhand.json": { checks: ["npm run verify", "cd ../.. && sh all.sh"], guard: ["golden"] },
      "apps/web/package.json": { scripts: { verify: "sh verify.sh" } },
      ...Object.fromEntries(
        ["apps/web/verify.sh", "verify.sh", "all.sh", "apps/web/golden/a", "golden/a"].map((path) => [path, ""]),
      ),
    },
    owner: (t) =>
      t.sh(`for f in verify.sh all.sh golden/a apps/web/verify.sh apps/web/golden/a apps/web/steadyhand.json; do
        echo >> $f; done; touch apps/web/hello.txt`),
    reviewer: async (t) => t.approve((await t.approve()).text.match(/: (all.*?)\. If/)[1].split(", ")),
  });
  expect((await at(w, "apps/web", "run", "-")).code).toBe(0);
  expect(w.calls().find(({ ok }) => !ok).text).toContain(
    ": all.sh, apps/web/golden/a, apps/web/steadyhand.json, apps/web/verify.sh. If",
  );
});

test("a folder that is not committed, and a copy from outside the repository, are refused", async () => {
  const w = world({ files: WEB });
  w.write({ "apps/new/steadyhand.json": {}, "apps/web/steadyhand.json": { copy: ["../../../.env"] } });
  expect(await at(w, "apps/new", "run", "-")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no file in apps/new is committed"),
  });
  expect((await at(w, "apps/web", "run", "-")).stderr).toContain('apps/web/steadyhand.json:1: "copy[0]"');
  expect((await at(w, "apps/web", "doctor")).stdout).toContain('apps/web/steadyhand.json:1: "copy[0]"');
});

const NODE = { "apps/web/package.json": { scripts: { test: "node --test" } } };
test.each([
  [
    "npm",
    { ...NODE, "package.json": { workspaces: ["apps/*"] }, "package-lock.json": "" },
    "(cd ../.. && npm ci)",
    "npm test",
  ],
  [
    "yarn",
    { ...NODE, "package.json": { workspaces: { packages: ["./apps/web/"] } }, "yarn.lock": "" },
    "(cd ../.. && yarn install --frozen-lockfile)",
    "yarn test",
  ],
  [
    "pnpm",
    { ...NODE, "pnpm-workspace.yaml": "packages:\n  - 'apps/**'\n", "pnpm-lock.yaml": "" },
    "(cd ../.. && pnpm install --frozen-lockfile)",
    "pnpm test",
  ],
  [
    "pnpm, which leaves it out",
    {
      ...NODE,
      "pnpm-workspace.yaml": "packages: ['apps/*', '!apps/web']",
      "pnpm-lock.yaml": "",
      "apps/web/package-lock.json": "",
    },
    "npm ci",
    "npm test",
  ],
  [
    "uv",
    {
      "pyproject.toml": '[tool.uv.workspace]\nmembers = ["apps/*"]',
      "uv.lock": 'name = "pytest"',
      "apps/web/pyproject.toml": "[project]",
    },
    "(cd ../.. && uv sync --locked --all-packages)",
    "uv run python -m pytest",
  ],
  [
    "Cargo",
    { "Cargo.toml": '[workspace]\nmembers = ["apps/*"]', "Cargo.lock": "", "apps/web/Cargo.toml": "" },
    "(cd ../.. && cargo fetch --locked && mkdir -p target)",
    "cargo test",
  ],
  [
    "Go",
    { "go.work": "use ./apps/web", "apps/web/go.mod": "", "apps/web/go.sum": "" },
    "go mod download",
    "go test ./...",
  ],
])("init in a package finds its tests and its install, under %s", async (_, files, setup, check) => {
  const w = world({ files: { ...files, "apps/web/src/a": "", ".gitignore": ".env", ".env": "" } });
  expect((await at(w, "apps/web/src", "init", "--json")).json).toEqual({
    path: join(w.repo, "apps/web/steadyhand.json"),
    config: { setup, checks: [check], copy: ["../../.env"], guard: [] },
  });
});

test("init in a folder that is no package writes at the root", async () => {
  const w = world({ files: { "docs/Makefile": "html:\n", "docs/requirements.txt": "sphinx" } });
  expect((await at(w, "docs", "init", "--json")).json.path).toBe(join(w.repo, "steadyhand.json"));
});

test("a workspace's install is detected, shown in the draft, and reused while its dependencies stay", async () => {
  const packages = {
    "": { workspaces: ["apps/*"] },
    "apps/lib": { name: "lib", version: "1.0.0" },
    "apps/web": { name: "web", version: "1.0.0" },
    "node_modules/lib": { resolved: "apps/lib", link: true },
    "node_modules/web": { resolved: "apps/web", link: true },
  };
  const w = world({
    ...IN_WEB,
    env: { npm_config_offline: "true", npm_config_audit: "false", npm_config_update_notifier: "false" },
    files: {
      ".gitignore": "node_modules",
      "package.json": { ...packages[""], scripts: { postinstall: 'pwd >> "$CONTROL/installs"' } },
      "package-lock.json": { lockfileVersion: 3, packages },
      "apps/lib/package.json": packages["apps/lib"],
      "apps/lib/index.js": "",
      "apps/web/package.json": packages["apps/web"],
      "apps/web/steadyhand.json": { checks: ["node -e \"require('lib')\""] },
    },
  });
  expect((await at(w, "apps/web", "plan", "-")).stdout).toMatch(
    /apps\/web\/steadyhand.json counts[\s\S]*cd \.\.\/\.\. && npm ci/,
  );
  expect((await w.cli("accept")).code).toBe(0);
  const installs = w.lines("installs");
  expect(installs.length).toBeGreaterThan(0);
  expect(installs).toEqual([...new Set(installs)]);
});

test("the planner is told the folder", async () => {
  const w = world({
    files: WEB,
    roles: { planner: "c" },
    planner: (t) => t.propose([{ title: "Greet", objective: "", criteria: [{ text: "It greets." }] }]),
  });
  await at(w, "apps/web", "plan", "-m", "Greet");
  expect(w.turns("planner")[0].prompt).toMatch(/started this plan in `apps\/web`.*Setup and all\s+checks run there/);
});

test("the API, a chat and an attached session use the package's file, and a replaced plan keeps it", async () => {
  const w = withChatAgents(attachedWorld({ files: WEB }));
  const repo = join(w.repo, "apps/web");
  const inWeb = { folder: "apps/web", checks: ["test -f src/page.js"] };
  const api = await serve(w);
  const { json: plan } = await api.post("/plans", { repo, brief: ONE_GOAL });
  expect(plan).toMatchObject(inWeb);
  expect((await api.post(`/plans/${plan.id}/replace`, { brief: ONE_GOAL })).json).toMatchObject(inWeb);
  expect((await api.get("/repos")).items.map(({ path }) => path)).toEqual([w.repo, repo]);
  const { json: chat } = await api.post("/sessions", { agent: "chat", repo });
  expect((await api.post(`/sessions/${chat.id}/plan`, { text: ONE_GOAL })).json).toMatchObject(inWeb);
  expect(await harness(w, "first", { cwd: repo }).call("plan", { brief: ONE_GOAL })).toContain(
    "apps/web/steadyhand.json",
  );
});

test("a Discord room can stand for a package", async () => {
  const { d, w, configure, start } = await discordWorld({ files: WEB });
  configure({ rooms: [{ channel: ROOM, repo: join(w.repo, "apps/web") }] });
  await start();
  await d.sees("Plans", ROOM);
  d.write(ROOM, `<@${BOT}>`, { files: [{ name: "brief.md", text: ONE_GOAL }] });
  await d.sees("Draft");
  expect(await w.status()).toMatchObject({ folder: "apps/web", checks: ["test -f src/page.js"] });
});

test("an export keeps its folder, wherever it is imported from", async () => {
  const w = world({ ...IN_WEB, files: WEB });
  await at(w, "apps/web", "plan", "-");
  const out = join(w.root, "out");
  await w.cli("export", out);
  expect(JSON.parse(readFileSync(join(out, "goals.json"), "utf8")).folder).toBe("apps/web");
  const other = world({ ...IN_WEB, files: WEB });
  await other.cli("import", out);
  expect((await other.cli("accept", "--json")).json).toMatchObject({ status: "done", folder: "apps/web" });
});
