// A refill writes only what differs. Whatever came before, the checkout must end up as a new one would.

import { lstatSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { asBytes } from "../../src/git/bytes.ts";
import { withEntries } from "../../src/git/entries.ts";
import { line } from "../../src/git/git.ts";
import { author, filesIn, project, sh } from "../git/fixtures.ts";
import { until } from "../support/world.ts";
import { untilFilesAreOld } from "./ageing.ts";

const NAMES = ["a", "a/b", "a*", "[a]", ":a", ":(top)a", "-a", "a\nb", "\u00e4", "d/a"];
const HARMS = [
  "",
  "",
  "printf spoilt > kept",
  "chmod +x kept",
  "chmod 400 kept",
  "rm kept",
  "rm kept; mkdir kept",
  "rm -rf a d; touch d",
];

/** Each path with its mode and content, and what the checkout's own git makes of them. */
function contentsOf({ path: root }) {
  const paths = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((path) => !path.startsWith(".git"));
  const entries = paths.sort().map((path) => {
    const [file, stats] = [join(root, path), lstatSync(join(root, path))];
    return [
      path,
      stats.mode,
      stats.isFile() ? readFileSync(file, "utf8") : stats.isSymbolicLink() && readlinkSync(file),
    ];
  });
  return [entries, sh(root, "git status --porcelain --ignored; git ls-files --stage")];
}

test("through any commits and stray changes, a checkout has what a new one has", async () => {
  const { base, mirror, placed, acquire } = await project({ kept: "kept" });
  const blobOf = async (input) => line(await mirror.git(["hash-object", "-w", "--stdin"], { input }));
  const [one, link] = [await blobOf("1"), await blobOf("kept")];
  const entry = fc.constantFrom(
    null,
    { mode: "100644", id: one },
    { mode: "100644", id: link },
    { mode: "100755", id: one },
    { mode: "120000", id: link },
    { mode: "160000", id: base },
  );
  const paths = fc.constantFrom(...NAMES.map(asBytes));
  const step = fc.tuple(fc.array(fc.tuple(paths, entry), { maxLength: 2 }), fc.constantFrom(...HARMS));
  const used = await placed({ purpose: "check" });
  let head = base;
  for (const [entries, harm] of fc.sample(step, { seed: 7, numRuns: 30 })) {
    const tree = await withEntries(mirror.git, head, entries);
    head = await mirror.commit({ tree, parent: head, message: "Next", author, ref: "plan/next" });
    sh(used.path, harm);
    const fresh = await acquire({ purpose: "check", fresh: true });
    await Promise.all([used, fresh].map((checkout) => checkout.fill({ head, author })));
    const wanted = contentsOf(fresh);
    expect(contentsOf(used), JSON.stringify([entries, harm])).toEqual(wanted);
    await used.scrub();
    expect(contentsOf(used), "once scrubbed").toEqual(wanted);
    await fresh.release();
  }
});

test("a new file gets the line ends that its commit asks for, whatever a check did to the attributes", async () => {
  const files = { "z/.gitattributes": "*.txt text eol=crlf\n" };
  const { base, placed, commit } = await project(files);
  const checkout = await placed({ purpose: "check" });
  writeFileSync(join(checkout.path, "z/.gitattributes"), "*.txt -text\n");
  await checkout.fill({ head: await commit(base, { "z/!first.txt": "1\n" }), author });
  expect(filesIn(checkout.path)).toEqual({ ...files, "z/!first.txt": "1\r\n" });
});

/** Git takes these bytes for "1" once the rule applies. */
const DISGUISED = "printf '\\361' > sub/one; echo 'one working-tree-encoding=IBM037' >";

test.each([
  "printf 9 > sub/one",
  "chmod 666 sub/one",
  `${DISGUISED} .gitattributes`,
  `${DISGUISED} sub/.gitattributes`,
  "mkfifo sub/.gitattributes",
  "rm sub/one; git init -q sub/one; echo '[broken' >> sub/one/.git/config",
])("`%s`, in the same second as the first fill, is undone however much later", async (harm) => {
  const files = { ".gitattributes": "# none\n", "sub/one": "1" };
  const { root, base, acquire } = await project(files);
  const checkout = await acquire({ purpose: "check" });
  await until(() => Date.now() % 1000 < 300);
  await checkout.fill({ head: base, author });
  const placed = contentsOf(checkout);
  // The more there is to clear away, the longer a git that started too soon would see the harm.
  sh(checkout.path, `${harm}; touch $(seq 1000)`);
  await untilFilesAreOld(root);
  await checkout.fill({ head: base, author });
  expect(contentsOf(checkout)).toEqual(placed);
  expect(filesIn(checkout.path)).toEqual(files);
});

test.each([
  "echo 'exit 1' > .git/hooks/pre-commit; git tag old; git gc -q",
  "chmod 500 .git/hooks; chmod 777 .git/info",
  "mkdir -p .git/hooks/more .git/refs/heads/work2/empty",
  "mkdir ../outside; rm -r .git/info; ln -s ../../outside .git/info",
  "rm -r .git/refs; touch .git/refs",
  "mv .git ../moved; ln -s ../moved .git",
])("a refill's .git is as a new one, after `%s`", async (harm) => {
  const { root, base, placed } = await project({ one: "1" });
  const [used, fresh] = [await placed({ purpose: "check" }), await placed({ purpose: "check", fresh: true })];
  await untilFilesAreOld(root);
  await used.fill({ head: base, author });
  sh(used.path, harm);
  await used.fill({ head: base, author });
  const gitDirOf = ({ path }) =>
    [".", ...readdirSync(join(path, ".git"), { recursive: true, encoding: "utf8" }).sort()].map((name) => [
      name,
      lstatSync(join(path, ".git", name)).mode,
    ]);
  expect(gitDirOf(used)).toEqual(gitDirOf(fresh));
});
