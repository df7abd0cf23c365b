// Masking hides secrets, and changes the meaning of nothing.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { knownSecrets } from "../../src/worker/secrets/known-secrets.ts";
import { attachedWorld, claimed, harness } from "../attached/support.ts";
import { ONE_GOAL, world } from "../support/world.ts";

const KEY = "live-key-of-the-shop";
const hash = (n) => createHash("sha256").update(String(n)).digest("hex");
const lines = (count, line) => Array.from({ length: count }, (_, n) => `${line(n)}\n`).join("");
const transcript = async (w) => (await w.cli("log", "--transcript")).stdout;
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
const stored = (w) =>
  readdirSync(w.home)
    .filter((name) => name.startsWith("store.db"))
    .map((name) => readFileSync(join(w.home, name), "latin1"))
    .join();

test.each([
  ["repeats its user's name", "postgres://shop_app:shop_app@localhost/shop"],
  ["is a folder's name", "postgres://me:shop_app@localhost/shop"],
])("checks, prompts and accepted paths stay whole when a password %s", async (_, DATABASE_URL) => {
  const w = world({
    env: { DATABASE_URL },
    roles: { planner: "c" },
    files: { "shop_app/main.js": "// TODO\n", "shop_app/main.test.js": "// old\n" },
    planner: (t) =>
      t.propose([
        { title: "Tidy", objective: "Tidy shop_app.", criteria: [{ text: "So.", check: "! grep -rq TODO shop_app/" }] },
      ]),
    owner: (t) => t.n > 1 && t.sh("echo > shop_app/main.js; echo > shop_app/main.test.js"),
    reviewer: (t) => t.approve(["shop_app/main.test.js"]),
  });
  const { json } = await w.cli("run", "-m", "Leave nothing to do in shop_app", "--yes", "--json");

  expect(json).toMatchObject({ status: "done", goals: [{ criteria: [{ check: "! grep -rq TODO shop_app/" }] }] });
  expect(w.turns("owner"), "the check failed until the work was done").toHaveLength(2);
  expect(JSON.stringify([w.turns().map(({ prompt }) => prompt), await w.log()])).not.toContain("[secret]");
});

test("a value that the repository's files hold is not masked, even over several lines", async () => {
  const w = world({
    env: { A_TOKEN: "sample-token", B_TOKEN: "first line\nsecond line", C_TOKEN: "first line\nsample-token" },
    files: { "docs/sample.txt": "sample-token\nfirst line\nsecond line\n" },
    owner: async (t) => {
      await t.say(`<${t.env.A_TOKEN}|${t.env.B_TOKEN}|${t.env.C_TOKEN}>`);
      t.write("hello.txt");
    },
  });
  await w.run();
  expect(await transcript(w)).toMatch(/<sample-token\|first line\s+second line\|\[secret\]>/);
});

test("what a large repository holds is remembered, but not for other values", async () => {
  const large = (last) => `${"x".repeat(12 << 20)}${last}`;
  const w = world({
    roles: { reviewer: null },
    files: { a: large("a"), b: large("b"), c: large("c"), d: "sample-token other-sample" },
    owner: async (t) => {
      await t.say(`<${t.env.A_TOKEN}>`);
      t.write("hello.txt");
    },
  });
  const said = [];
  for (const A_TOKEN of ["sample-token", "sample-token", "other-sample", KEY]) {
    await w.start(["run", "-"], { input: ONE_GOAL, env: { A_TOKEN } }).result;
    said.push(/<[^<]*>\s*$/m.exec(await transcript(w))[0].trim());
  }
  expect(said).toEqual(["<sample-token>", "<sample-token>", "<other-sample>", "<[secret]>"]);
  const kept = filesIn(join(w.home, "repos")).filter((path) => path.includes("held-values"));
  expect(kept.map((path) => JSON.parse(readFileSync(path, "utf8")).held)).toEqual([[]]);
});

test("when the repository cannot be searched, every key stays masked and the run says so", async () => {
  const w = world({
    env: { SHOP_API_KEY: KEY },
    owner: async (t) => {
      await t.say(`<${t.env.SHOP_API_KEY}>`);
      t.write("hello.txt");
    },
  });
  const failing = `#!/bin/sh\ncase "$*" in *" ls-tree "*--long*) exit 1;; esac\nPATH='${w.env.PATH}' exec git "$@"\n`;
  writeFileSync(join(w.control, "git"), failing, { mode: 0o755 });
  const run = await w.start(["run", "-"], { input: ONE_GOAL, env: { PATH: `${w.control}:${w.env.PATH}` } }).result;

  expect(run.code).toBe(0);
  expect(run.stdout + run.stderr).toContain("could not be searched");
  expect(await transcript(w)).toContain("<[secret]>");
});

test("the user's brief, check and steer reach the agent as written, and its transcript is masked", async () => {
  const w = world({
    env: { SHOP_API_KEY: KEY, STEERABLE: "1" },
    roles: { reviewer: null },
    owner: async (t) => {
      await t.gate("work");
      t.write(`${t.control}/steers`, `${t.steers}\n`);
      t.write("hello.txt");
    },
  });
  const check = `test -f hello.txt -a "$SHOP_API_KEY" = ${KEY}`;
  const run = w.startRun(`## Goal: Greet\n\nSign in with ${KEY}.\n\n- It exists. Check: \`${check}\`\n`);
  await w.reached("work");
  await w.cli("say", "--wait", `Try ${KEY} again`);
  w.open("work");

  expect((await run.result).code).toBe(0);
  expect(w.turns()[0].prompt).toContain(`Sign in with ${KEY}.`);
  expect(w.turns()[0].prompt).toContain(check);
  expect(w.lines("steers").join()).toContain(`Try ${KEY} again`);
  expect(await transcript(w)).toContain("Sign in with [secret].");
});

test("a check or a finding's path that holds a secret goes back to its agent, and is stored nowhere", async () => {
  const w = world({
    env: { SHOP_API_KEY: KEY },
    roles: { planner: "c" },
    planner: async (t) => {
      const goal = (check) => [{ title: "Greet", objective: t.env.SHOP_API_KEY, criteria: [{ text: "So.", check }] }];
      await t.propose(goal(`echo ${t.env.SHOP_API_KEY}`), { checks: ["true", `: ${t.env.SHOP_API_KEY}`] });
      await t.propose(goal('test -f hello.txt -a -n "$SHOP_API_KEY"'));
    },
    owner: async (t) => {
      t.write("hello.txt");
      const suggestedGoals = [{ title: "More", criteria: [{ text: "So.", check: `echo ${t.env.SHOP_API_KEY}` }] }];
      await t.call("report", { status: "done", summary: "Finished.", suggestedGoals });
    },
    reviewer: async (t) => {
      const findings = [{ text: "No.", path: t.env.SHOP_API_KEY }];
      await t.call("review", { verdict: "revise", summary: "No.", findings });
      await t.approve();
    },
  });
  const { json } = await w.cli("run", "-m", "Greet", "--yes", "--json");

  expect(json).toMatchObject({ status: "done", checks: [] });
  expect(w.calls().flatMap(({ ok, text }) => (ok ? [] : text))).toEqual([
    expect.stringMatching(/goals\[0\]\.criteria\[0\]\.check, `echo \[secret\]`.*use the variable.*checks\[1\]/s),
    expect.stringMatching(/suggestedGoals\[0\]\.criteria\[0\]\.check.*holds a secret/),
    expect.stringMatching(/findings\[0\]\.path.*holds a secret/),
  ]);
  expect(stored(w)).not.toContain(KEY);
});

test("an attached session's plan is refused for a check that holds a secret, not for one that names a folder", async () => {
  const w = attachedWorld({ env: { SHOP_API_KEY: KEY, DB_PASSWORD: "shop_app" }, files: { "shop_app/a": "" } });
  const s = harness(w, "first");
  const plan = (check) => s.call("plan", { brief: `## Goal: Greet\n\nCheck: \`${check}\`\n` });

  expect(await plan(`echo ${KEY}`)).toMatch(/^BAD_CALL.*`echo \[secret\]`.*use the variable/s);
  expect(await plan("test -f shop_app/b")).toContain("Made the plan");
  expect(stored(w)).not.toContain(KEY);
});

test("a secret that is one of a tool's or a test runner's own words changes no outcome", async () => {
  const w = world({
    env: { A_TOKEN: "progress", B_TOKEN: "0 passing" },
    limits: { turns: 2 },
    owner: (t) => t.report("progress"),
  });
  await w.run("## Goal: Test\n\nCheck: `true`\nBehaviour: unchanged\n");
  expect(w.calls()[0]).toMatchObject({ name: "report", ok: true });

  w.script({});
  const { json } = await w.run('## Goal: No tests\n\nCheck: `echo "  $B_TOKEN (1ms)"`\n');
  expect(json.status).toBe("needs_you");
});

test("data under `copy` is not masked and fails no turn, while the keys beside it are masked", async () => {
  const w = world({
    files: { ".gitignore": ".env\ndata\n", "steadyhand.json": { copy: ["data", ".env"] } },
    owner: async (t) => {
      t.write("hello.txt");
      const first = ["data/hashes.csv", "data/hashes.txt", ".env"].map((path) => t.read(path).split("\n")[0]);
      await t.report("done", `<${first.join(" ")}>`);
    },
  });
  w.write({
    "data/hashes.csv": lines(3500, hash),
    "data/hashes.txt": lines(3500, (n) => hash(-1 - n)),
    ".env": `API_KEY=${KEY}\n`,
  });

  expect((await w.run()).code).toBe(0);
  expect(JSON.stringify(await w.log())).toContain(`<${hash(0)} ${hash(-1)} API_KEY=[secret]>`);
});

test("past the bound on masks, the most certain values are still masked", async () => {
  const w = world({
    env: { SHOP_API_KEY: KEY },
    files: { ".gitignore": "*.env\n", "steadyhand.json": { copy: ["*.env"] } },
    owner: async (t) => {
      t.write("hello.txt");
      const last = ["a.env", "z.env"].map((path) => t.read(path).split("\n").at(-2));
      await t.report("done", `<${last.join(" ")} ${t.env.SHOP_API_KEY}>`);
    },
  });
  w.write({ "a.env": lines(5000, (n) => `TOKEN_${n}=${hash(n)}`), "z.env": "PASSWORD=open-sesame\n" });

  expect((await w.run()).code).toBe(0);
  expect(JSON.stringify(await w.log())).toContain(`<TOKEN_4999=${hash(4999)} PASSWORD=[secret] [secret]>`);
  const { secrets, unmasked } = await knownSecrets({ home: w.home, given: [KEY], root: w.repo, copy: ["*.env"] });
  expect({ masks: secrets.length, unmasked }).toEqual({ masks: 1001, unmasked: ["a.env"] });
});

test("an attached report is refused for a check that holds a secret, and keeps what the repository holds", async () => {
  const { w, s } = await claimed({ env: { SHOP_API_KEY: KEY, DB_PASSWORD: "shop_app" }, files: { "shop_app/a": "" } });
  const report = (check) =>
    s.call("report", {
      status: "progress",
      summary: "Read shop_app.",
      suggestedGoals: [{ title: "More", criteria: [{ text: "So.", check }] }],
    });

  expect(await report(`echo ${KEY}`)).toMatch(/^BAD_CALL.*use the variable/s);
  await report("test -f shop_app/b");
  expect(JSON.stringify(await w.log())).toContain("Read shop_app.");
  expect(stored(w)).toContain("test -f shop_app/b");
  expect(stored(w)).not.toContain(KEY);
});

test("a setting that only has a word such as `key` in its name may be used in the work", async () => {
  const settings =
    "CACHE_KEY_PREFIX=shop_cache\nTOKEN_ISSUER=acme-shop\nAUTH_REDIRECT=shop/home\nSORT_KEY=created_at\n";
  const w = world({
    files: { ".gitignore": ".env\n", ".env": settings, "steadyhand.json": { copy: [".env"] } },
    env: { OAUTH_TOKEN_SCOPES: "read:orders", DB: "Server=db;Password={password}" },
    owner: (t) => t.write("hello.txt", "shop_cache acme-shop shop/home created_at read:orders {password}"),
  });
  expect((await w.run()).json).toMatchObject({ status: "done", notices: [] });
});

test.each([
  ["lines that end in a bare CR", `PORT=3000\rAPI_KEY=${KEY}\rHOST=shop\r`],
  ["backticks", `API_KEY=\`${KEY}\`\n`],
  ["a comment with no space before it", `API_KEY=${KEY}#old\n`],
  ["a connection string", `DB="Server=db;User Id=me;Password=${KEY};Encrypt=true"\n`],
  ["a list of keywords", `DSN=host=db password=${KEY} sslmode=require\n`],
  ["a URL's query", `JDBC=jdbc:postgresql://db/shop?user=me&password=${KEY}&ssl=true\n`],
])("a secret is found in a .env with %s", async (_, text) => {
  const w = world({ files: { ".gitignore": ".env\n", ".env": text } });
  expect((await knownSecrets({ home: w.home, given: [], root: w.repo, copy: [".env"] })).secrets).toContain(KEY);
});
