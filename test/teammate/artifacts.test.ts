// What checks write and owners attach can be looked at, and is no way to read or to serve anything else.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { serve } from "../support/serve.ts";
import { UNCONFINED, world } from "../support/world.ts";

const KEY = "sk-live-4f9a8b7c6d5e4f3a2b1c";
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
const BRIEF = "# Greet\n\n## Goal: Write the greeting\n\n- It exists. Check: `sh check.sh`\n";
const CHECK = `A=$STEADYHAND_ARTIFACTS
test -d "$A" && test -z "$(ls -A "$A")" || exit 9
rm -r "$A" && mkdir -p "$A/shots" && cp shot.png "$A/shots/home (1).png"
echo "<script>alert(1)</script> $SHOP_API_KEY" > "$A/page.html"
echo '<svg xmlns="http://www.w3.org/2000/svg"/>' > "$A/fake.png"
ls > "$A/listing.txt"
test -f hello.txt
`;
const FILES = { "check.sh": CHECK, "shot.png": PNG };
const linksIn = (markdown: string): Record<string, string> =>
  Object.fromEntries([...markdown.matchAll(/\[`(.+?)`\]\((.+?)\)/g)].map(([, name, address]) => [name, address]));
const contentAt = (address: string): Buffer => readFileSync(fileURLToPath(address));

test("artifacts reach the reviewer, the report and the API, travel in an export, and outlast clean", async () => {
  const w = world({
    files: FILES,
    env: { SHOP_API_KEY: KEY, TAKES_IMAGES: "1" },
    owner: async (t) => {
      t.write("hello.txt");
      t.write(`${t.env.STEADYHAND_ARTIFACTS}/notes.txt`, `Tried with ${t.env.SHOP_API_KEY}.`);
      const attachments = [`${t.env.STEADYHAND_ARTIFACTS}/notes.txt`];
      await t.call("report", { status: "done", summary: "Did it.", attachments });
    },
    // The first review fails, as one does whose provider refuses a picture.
    reviewer: (t) => t.n > 1 && t.approve(),
  });
  expect((await w.run(BRIEF)).code).toBe(0);
  const [first, second] = w.turns("reviewer");
  expect(first.images).toEqual([{ type: "image", mimeType: "image/png", data: PNG.toString("base64") }]);
  expect(first.prompt).toContain("`shots/home (1).png`: image 1 of this message");
  expect(first.prompt).toMatch(/Attached by the owner, as its claim.*Tried with \[secret\]/s);
  expect([second.images, second.prompt]).toEqual([[], expect.stringContaining("which is not shown here")]);

  const report = (await w.cli("report")).stdout;
  expect(report).toMatch(/G1: Attached by the owner, as its claim:\n {2}- \[`notes.txt`\]/);
  expect(contentAt(linksIn(report)["shots/home (1).png"])).toEqual(PNG);
  expect(String(contentAt(linksIn(report)["page.html"]))).toBe("<script>alert(1)</script> [secret]\n");

  const api = await serve(w);
  const routes = linksIn((await api.get("/plans/greet/report")).markdown);
  const served = async (name) => {
    const { headers } = await fetch(api.url + routes[name], { headers: api.headers });
    expect(headers.get("content-security-policy")).toMatch(/^sandbox;/);
    expect(headers.get("x-content-type-options")).toBe("nosniff");
    return [headers.get("content-type"), headers.get("content-disposition")];
  };
  expect(await served("shots/home (1).png")).toEqual(["image/png", "inline"]);
  expect(await served("page.html")).toEqual(["text/plain; charset=utf-8", "attachment"]);
  expect(await served("fake.png")).toEqual(["text/plain; charset=utf-8", "attachment"]);
  expect((await fetch(api.url + routes["page.html"])).status).toBe(401);
  expect((await api.request("GET", "/plans/greet/artifacts/nothing")).status).toBe(404);
  await api.stop();

  const saved = join(w.root, "saved");
  await w.cli("export", saved);
  const inHome = (name, ...args) => w.start(args, { env: { STEADYHAND_HOME: join(w.root, name) } }).result;
  expect((await inHome("second", "import", saved)).code).toBe(0);
  const imported = (await inHome("second", "report")).stdout;
  expect(imported).toContain("as the import claims");
  expect(Object.keys(linksIn(imported))).toEqual(Object.keys(linksIn(report)));
  expect(contentAt(linksIn(imported)["shots/home (1).png"])).toEqual(PNG);
  const exported = readdirSync(join(saved, "artifacts"));
  writeFileSync(join(saved, "artifacts", exported[0]), "Changed.");
  expect((await inHome("third", "import", saved)).stderr).toContain("is damaged");
  rmSync(join(saved, "artifacts"), { recursive: true });
  const lacking = await inHome("third", "import", saved);
  expect([lacking.code, lacking.stdout + lacking.stderr]).toEqual([
    0,
    expect.stringContaining("lacks these artifacts"),
  ]);

  // Five copies on disk, and the listing that the run on the base wrote.
  expect((await w.cli("clean", "--dry-run", "--json")).json.artifacts).toMatchObject([{ plan: "greet", count: 6 }]);
  expect((await w.cli("clean")).stdout).toContain("6 spare artifacts of greet removed");
  expect(existsSync(join(w.home, "artifacts/greet"))).toBe(false);
  await w.cli("export", saved);
  expect(readdirSync(join(saved, "artifacts"))).toHaveLength(exported.length - 1);
  expect((await w.cli("report")).stdout).toBe(report);
});

test("what is not kept is named, and a reviewer that takes no images gets none", async () => {
  const check = `cp shot.png "$STEADYHAND_ARTIFACTS/z.png"; test -f hello.txt || exit 1
repo=$PWD; cd "$STEADYHAND_ARTIFACTS"
head -c 5000001 /dev/zero > a-large
ln -s "$repo/README.md" a-link
ln -s "$repo" a-linked-folder
mkfifo a-pipe
printf '\\000\\033]%s' "$SHOP_API_KEY" > a-secret
for n in $(seq 10 30); do echo $n > n$n; done
`;
  const w = world({ files: { ...FILES, "check.sh": check }, env: { SHOP_API_KEY: KEY, PATH: process.env.PATH } });
  const ran = await w.run(BRIEF);
  const { artifacts } = ran.json.goals[0].criteria[0].evidence;
  expect([artifacts.files.length, artifacts.files[0].name, artifacts.leftOutCount]).toEqual([20, "z.png", 7]);
  expect(artifacts.leftOut.map(({ name, why }) => `${name} ${why}`)).toEqual([
    "a-large too_large",
    "a-link not_a_file",
    "a-linked-folder not_a_file",
    "a-pipe not_a_file",
    "a-secret secret",
    "n29 too_many",
    "n30 too_many",
  ]);
  const [{ prompt, images }] = w.turns("reviewer");
  expect(images).toEqual([]);
  for (const text of [prompt, ran.json.notices[0].text, (await w.cli("report")).stdout]) {
    expect(text).toContain("7 artifacts could not be kept: `a-large` (larger than 5 MB)");
  }
});

test.each([
  ["confined", {}],
  ["unconfined", UNCONFINED],
])("an owner that is %s attaches its own files, and no others", async (_, config) => {
  const w = world({
    config,
    roles: { reviewer: null },
    owner: async (t) => {
      const attach = (...attachments) => t.call("report", { status: "done", summary: "Did it.", attachments });
      const root = t.env.TEST_WORLD.slice(0, -1);
      const fs = require("node:fs");
      const temporary = fs.mkdtempSync("/tmp/attached-");
      t.write("hello.txt");
      t.write(`${temporary}/mine.txt`, "Mine.");
      t.write(`${temporary}/large`, "x".repeat(5_000_001));
      fs.symlinkSync(`${root}/repo/private.txt`, "link");
      fs.symlinkSync(`${root}/repo`, `${temporary}/folder`);
      const others = [`${root}/home/store.db`, `${root}/repo/private.txt`, `${root}/old.txt`, "../../../store.db"];
      for (const path of [...others, "link", `${temporary}/folder/private.txt`, `${temporary}/large`, ".", "missing"]) {
        await attach(path);
      }
      await attach("hello.txt", `${temporary}/mine.txt`);
      fs.rmSync(temporary, { recursive: true });
      fs.rmSync("link");
    },
  });
  w.write({ "private.txt": "The user's." });
  writeFileSync(join(w.root, "old.txt"), "Another program's.");
  const { json } = await w.run();
  expect(w.calls().map(({ ok }) => ok)).toEqual([...Array(9).fill(false), true]);
  expect(w.calls()[6].text).toContain("larger than 5 MB");
  expect(json.goals[0].attachments).toMatchObject([{ name: "hello.txt" }, { name: "mine.txt", bytes: 5 }]);
});

test("prove gives its checks the folder, and links what they wrote", async () => {
  const w = world({ files: FILES });
  w.git("checkout", "-qb", "work");
  w.commit({ "hello.txt": "Hello.\n" });
  const env = { TMPDIR: join(w.root, "tmp") };
  mkdirSync(env.TMPDIR);
  const { code, stdout } = await w.start(["prove", "--base", "main", "--check", "sh check.sh"], { env }).result;
  expect(code).toBe(0);
  expect(contentAt(linksIn(stdout)["shots/home (1).png"])).toEqual(PNG);
});
