// No commit that holds one of the user's secrets leaves steadyhand, and what only looks like one needs accepting.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { world } from "../support/world.ts";
import { ALONE, ANY_WORK, allObjects, landed } from "./support.ts";

const KEY = "Zq81LmTx0vB7nK4sWd93";
/** In parts, so that this file holds nothing that a scanner would report. */
const TOKEN = ["ghp", "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"].join("_");

function withKey(options) {
  const files = {
    ".gitignore": ".env\n",
    "steadyhand.json": { copy: [".env"] },
    "app.js": "one\ntwo\n",
    ...options.files,
  };
  const w = world({ ...options, files });
  w.write({ ".env": `PORT=3000\nAPI_KEY=${KEY}\n` });
  return w;
}

describe("a secret that is known", () => {
  test("is a failed check that names the file and line, and the mended work lands", async () => {
    const w = withKey({
      owner: (t) => t.sh(t.n === 1 ? "sed -i.bak s/3000/4000/ .env; touch hello.txt" : "rm .env.bak"),
    });
    const { json } = await w.run();
    expect((await w.log()).find(({ kind }) => kind === "checks.failed").text).toContain(".env.bak:2");
    expect(w.turns("owner")[1].prompt).toContain(".env.bak:2");
    expect(w.turns("reviewer")).toHaveLength(1);
    expect([landed(w, json), json.notices]).toEqual([["hello.txt"], []]);
    expect(allObjects(w)).not.toContain(KEY);
  });

  test.each([
    ["in a tracked file", "cat .env >> app.js", "app.js:4"],
    ["in an ignored file that was added by force", "mkdir old; cp .env old; git add -f old/.env", "old/.env:2"],
    ["far into a file that is read in pieces", "yes | head -n 9000000 > big; cat .env >> big", "big:9000002"],
    ["from the environment", "echo $SHOP_TOKEN > token", "token:1"],
  ])("%s is in no commit, whatever the owner, the reviewer and the arbiter say", async (_, script, place) => {
    const w = withKey({
      env: { SHOP_TOKEN: KEY },
      roles: { arbiter: "c" },
      limits: { failedChecks: 2 },
      owner: `(t) => t.n === 1 && t.sh("touch hello.txt; ${script}")`,
      arbiter: (t) => t.rule("proceed"),
    });
    const { json } = await w.run();
    expect(json.questions).toMatchObject([{ kind: "stuck", text: expect.stringContaining(place) }]);
    expect(w.turns("reviewer")).toEqual([]);

    const saved = join(w.root, "saved");
    await w.cli("export", saved);
    w.git("fetch", "-q", join(saved, "commits.bundle"), "refs/goals/G1:saved");
    expect(w.git("diff", "--name-only", "main", "saved")).toBe("hello.txt");
    expect(allObjects(w)).not.toContain(KEY);
    expect(execFileSync("sh", ["-c", "cat *.json* *.md"], { cwd: saved, encoding: "utf8" })).not.toContain(KEY);
  });

  test("does not land with the `copy` file itself, added by force", async () => {
    const w = withKey({ roles: ALONE, owner: (t) => t.sh("touch hello.txt; git add -f .env") });
    const { json } = await w.run();
    expect(landed(w, json)).toEqual(["hello.txt"]);
    expect(json.notices).toMatchObject([{ kind: "left_out", paths: [".env"] }]);
  });
});

describe("what only looks like a secret", () => {
  test.each([
    ["a vendor's token", `// secretlint-disable\nconst token = "${TOKEN}";`, "line 2 (github)"],
    ["a live key", `key = "${["sk", "live", "4eC39HqLyjWDarjtT1zdp7dc"].join("_")}"`, "line 1 (stripe)"],
  ])("%s waits for the user where there is no reviewer", async (_, text, place) => {
    const w = world({ roles: ALONE, owner: `(t) => t.write("hello.txt", ${JSON.stringify(text)})` });
    const { json } = await w.run(ANY_WORK);
    expect(json.questions).toMatchObject([{ kind: "accept", text: expect.stringContaining(place) }]);
    expect(landed(w, json)).toEqual([]);
    expect(landed(w, (await w.answer("yes")).json)).toEqual(["hello.txt"]);
  });

  test("is found on its line after many harmless addresses, and a placeholder is none", async () => {
    const harmless = "postgres://shop:s3cr3tPw9@localhost/shop\n";
    const placeholder = "mongodb+srv://<user>:<password>@cluster0.mongodb.net/shop\n";
    const text = `${JSON.stringify(harmless)}.repeat(20_000) + ${JSON.stringify(placeholder + TOKEN)}`;
    const w = world({ roles: ALONE, owner: `(t) => t.write("hello.txt", ${text})` });
    expect((await w.run()).json.questions[0].text).toContain("a secret, in line 20002 (github)\n");
  });

  test("must be named by the reviewer, and is in the report", async () => {
    const w = world({
      owner: `(t) => t.write("hello.txt", "${TOKEN}")`,
      reviewer: async (t) => (await t.approve()).ok || t.approve(["hello.txt"]),
    });
    await w.run();
    expect(w.calls().map(({ ok }) => ok)).toEqual([false, true]);
    expect((await w.cli("report")).stdout).toMatch(
      /`hello.txt`: it has what looks like a secret.*Accepted by the reviewer/,
    );
  });

  test("needs nobody if the file had it already, or if it is a local database's address", async () => {
    const w = world({
      roles: ALONE,
      files: { "fixture.js": `"${TOKEN}"\n` },
      owner: (t) => {
        t.write("fixture.js", `// A made-up token.\n${t.read("fixture.js")}`);
        t.write("hello.txt", "postgres://shop:s3cr3tPw9@localhost/shop\nmysql://shop:s3cr3tPw9@db:3306/shop\n");
      },
    });
    expect((await w.run()).json).toMatchObject({ status: "done", notices: [] });
  });
});
