// An owner does random things to files and to git, under random ignore rules. Nothing that it changed may vanish.

import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { shellQuoted } from "../../src/core/words.ts";
import { world } from "../support/world.ts";
import { ALONE, ANY_WORK } from "./support.ts";

const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 25);

const PATHS = [
  "a.txt",
  "b.log",
  "lib",
  "lib/core.js",
  "lib/x.log",
  "src/é [1].js",
  "conf/mine",
  "conf/new",
  "node_modules/p/i.js",
  "nest/f",
];
const BASE = { "a.txt": "a\n", "b.log": "b\n", "lib/core.js": "core\n" };
const RULES = ["*.log", "!x.log", "lib/", "lib", "/src", "*.js", "conf/", "new", "node_modules/", "nest", "a.*"];

const path = fc.constantFrom(...PATHS).map(shellQuoted);
const rules = fc.subarray(RULES, { maxLength: 4 }).map((some) => `${some.join("\n")}\n`);
const write = fc.tuple(path, fc.nat(999)).map(([to, n]) => `mkdir -p "$(dirname ${to})"; echo ${n} >> ${to}`);
/** Notes what a commit has that is about to leave the files. */
const setAside = (commit) => `git diff-tree -rz --root --no-commit-id --name-only ${commit} >> $CONTROL/aside`;
const operation = fc.oneof(
  { weight: 6, arbitrary: write },
  {
    weight: 3,
    arbitrary: fc
      .tuple(write, fc.constantFrom("-f .", "-Nf .", "-A"))
      .map(([first, how]) => `${first}; git add ${how}`),
  },
  fc
    .tuple(
      fc.constantFrom(
        "rm -r",
        "git add -f",
        "git rm -rq --cached",
        "git rm -rqf",
        "git checkout -q --",
        "git reset -q --",
      ),
      path,
    )
    .map((words) => words.join(" ")),
  fc.tuple(fc.constantFrom("mv", "git mv", "ln -s", "cp"), path, path).map((words) => words.join(" ")),
  rules.map((text) => `printf %s ${shellQuoted(text)} > .gitignore`),
  fc.constantFrom(
    "git commit -qam work",
    "git reset -q",
    "git init -q nest",
    "git checkout -qb other",
    "git clean -fdq",
    "git stash -q && git stash pop -q",
  ),
  fc.constant(`git diff --quiet HEAD || { git stash -q && ${setAside("stash^ stash")}; }`),
);

/** The content of each file and link below `root`, outside any `.git`. */
function filesIn(root) {
  const walk = (folder) =>
    readdirSync(join(root, folder)).flatMap((name) => {
      const [relative, file] = [join(folder, name), join(root, folder, name)];
      if (name === ".git") return [];
      if (lstatSync(file).isDirectory()) return walk(relative);
      return [[relative, lstatSync(file).isSymbolicLink() ? `→ ${readlinkSync(file)}` : readFileSync(file, "utf8")]];
    });
  return new Map(walk(""));
}

async function play([committed, local, operations]) {
  const endings = [];
  const w = world({
    roles: ALONE,
    files: { ...BASE, "steadyhand.json": { copy: ["conf"] } },
    finished: (end) => endings.push(end),
    owner: (t) =>
      t.n === 1 && t.sh('sh "$CONTROL/work.sh"; git ls-files -z > "$CONTROL/told"; cp -a . "$CONTROL/left"'),
  });
  try {
    w.commit({ ".gitignore": committed });
    w.write({ ".git/info/exclude": local, "conf/mine": "private\n", "../control/aside": "" });
    w.write({ "../control/work.sh": `${operations.join("\n")}\ntrue\n` });
    const before = filesIn(w.repo);
    const { json } = await w.run(ANY_WORK);
    expect(json.status).toBe("done");

    w.git("clone", "-q", "-b", json.branch, ".", "../branch");
    const [left, branch] = [filesIn(join(w.control, "left")), filesIn(join(w.root, "branch"))];
    const listed = (name) => readFileSync(join(w.control, name), "utf8").split("\0").filter(Boolean);
    const isNamed = (file) => json.notices.some(({ paths }) => paths.some((one) => `${file}/`.startsWith(`${one}/`)));
    // By the user's own repository, so that no rule of steadyhand's counts.
    const isIgnored = (file) => {
      const args = ["--git-dir", join(w.repo, ".git"), "--work-tree", ".", "check-ignore", "-q", "--no-index", file];
      try {
        return Boolean(execFileSync("git", args, { cwd: join(w.control, "left"), env: w.env, stdio: "pipe" }));
      } catch {
        return false;
      }
    };
    const isExcused = (file) => isNamed(file) || (isIgnored(file) && !listed("told").includes(file));

    const changed = [...new Set([...before.keys(), ...left.keys()])].filter(
      (file) => before.get(file) !== left.get(file),
    );
    expect(
      changed.filter((file) => branch.get(file) !== left.get(file) && !isExcused(file)),
      "vanished",
    ).toEqual([]);
    const stashed = listed("aside").filter((file) => !changed.includes(file) && branch.has(file) === before.has(file));
    expect(
      stashed.filter((file) => !isNamed(file)),
      "vanished in a stash",
    ).toEqual([]);
    const invented = [...branch].filter(
      ([file, content]) => content !== left.get(file) && content !== before.get(file),
    );
    expect(invented, "landed, and never written").toEqual([]);
    expect(branch.get("conf/mine"), "the user's own copy").not.toBe("private\n");
  } finally {
    for (const end of endings) await end();
  }
}

test(
  "every change is on the branch, or in a notice, or is an ignored file that git was never given",
  { timeout: RUNS * 20_000 },
  () =>
    fc.assert(
      fc.asyncProperty(fc.tuple(rules, rules, fc.array(operation, { minLength: 4, maxLength: 14, size: "max" })), play),
      {
        seed: SEED,
        numRuns: RUNS,
      },
    ),
);
