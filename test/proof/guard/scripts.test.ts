import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Files, filesAt, guardedPaths, scripts } from "./support.ts";

const PLAIN = filesAt(["a.js", "b.js", "a.py", "a.sh", "data.json", "notes.md", "sub/a.js", "sub/a.sh", "sub/b.py"]);

/** Changes every file but the manifests, and gives those that are guarded. */
async function runBy(check: string, more: Files = {}): Promise<string[]> {
  const base = { ...PLAIN, ...more };
  const paths = Object.keys(base).filter((path) => !path.endsWith("package.json"));
  return (await guardedPaths(base, filesAt(paths, "changed"), { checks: [check] })).sort();
}

test("a check is followed alike the first time that it is parsed, and after", async () => {
  const check = `node a.js # ${randomUUID()}`; // one that this process has never seen
  expect([await runBy(check), await runBy(check)]).toEqual([["a.js"], ["a.js"]]);
});

test.each([
  "grep -q x notes.md",
  "test -s a.js && [ -x ./a.sh ]",
  "cat a.sh | wc -l",
  "echo 'node a.js' # node b.js",
  "echo $(date) ./a.sh",
  "node --check a.js",
  "sh -n a.sh",
  "command -v ./a.sh",
  `node -e "require('./a.js')" b.js`,
  "python -c 'import a' a.py",
  "python -m py_compile a.py",
  "python -m doctest a.py",
  "pytest sub --cov a.py",
  "npx eslint a.js",
  "cat <<EOF\nnode a.js\nEOF",
  "/a.sh; node ../a.js",
])("%j only reads its files", async (check) => {
  expect(await runBy(check)).toEqual([]);
});

test.each([
  ["node a.js data.json", "a.js"],
  ["node a", "a.js"],
  ["node --import ./b.js a.js < data.json 2>&1 > notes.md", "a.js b.js"],
  ["NODE_OPTIONS='--require ./b.js' CI=1 node a.js", "a.js b.js"],
  ["node --test a.js sub/*.js", "a.js sub/a.js"],
  ["env -u X CI=1 timeout -k 1 5 ./a.sh notes.md", "a.sh"],
  ["cd sub && node a.js", "sub/a.js"],
  ["(cd sub; sh a.sh) && node a.js", "a.js sub/a.sh"],
  ["cd sub; cd -; node a.js", "a.js"],
  ["bash -euo pipefail -c 'cd sub && node a.js'", "sub/a.js"],
  ["# it's first\necho a#b\nnode \\\n  a.js\npython3.12 -u a.py", "a.js a.py"],
  ['test "$(node a.js)" = `python a.py`', "a.js a.py"],
  ["echo $((1 << 20))\nnode a.js <<2\n2", "a.js"],
  ["if ! ./a.sh; then node b.js; fi", "a.sh b.js"],
  ["case $X in one) node a.js;; *) node b.js;; esac", "a.js b.js"],
  ['for f in sub/*.sh a.sh; do sh "$f"; done', "a.sh sub/a.sh"],
  ['F=a.js; node "$F"', "a.js"],
  ["sh < a.sh; cat a.py | python", "a.py a.sh"],
  ["uv run --with rich a.py data.json", "a.py"],
  ["uv run --directory sub python b.py", "sub/b.py"],
  ["python -m sub.b", "sub/b.py"],
  [".venv/bin/pytest -q a.py::works", "a.py"],
  ["npx -y tsx a.js", "a.js"],
  ["pnpm exec mocha --config data.json a.js", "a.js data.json"],
])("%j runs %s", async (check, paths) => {
  expect(await runBy(check)).toEqual(paths.split(" "));
});

const PACKAGES = {
  "package.json": scripts({
    pretest: "node a.js",
    test: "run-s check:*",
    "check:py": "python a.py",
    other: "node b.js",
    loop: "npm run loop",
  }),
  "sub/package.json": scripts({ other: "node a.js" }),
};

test.each([
  ["npm test", ["a.js", "a.py"]],
  ["npm run -s other", ["b.js"]],
  ["yarn other", ["b.js"]],
  ["node --run other", ["b.js"]],
  ["npm run other --prefix sub", ["sub/a.js"]],
  ["pnpm -C sub run other", ["sub/a.js"]],
  ["pnpm -r other", ["b.js", "sub/a.js"]],
  ["npm run loop", []],
])("%j is followed into package.json", async (check, paths) => {
  expect(await runBy(check, PACKAGES)).toEqual(paths);
});

test("make is followed through includes, variables and prerequisites, but not into other targets", async () => {
  const files = {
    Makefile: "include vars.mk\n.PHONY: all\nall: lint\n\t@$(PY) a.py\nlint:\n\t$(MAKE) -C sub\ndeploy:\n\tnode b.js\n",
    "vars.mk": "PY ?= python3\n",
    "sub/Makefile": "check: a.sh\n\t-sh $<\n",
  };
  expect(await runBy("make -j 4", files)).toEqual(["Makefile", "a.py", "sub/Makefile", "sub/a.sh", "vars.mk"]);
  expect(await runBy("make deploy", files)).toEqual(["Makefile", "b.js", "vars.mk"]);
});

test("a shell script is followed into those it calls", async () => {
  const files = {
    "ci/run": '#!/bin/sh\nHERE="$(cd "$(dirname "$0")" && pwd)"\n. "$HERE/lib.sh"\ncd "$HERE/../sub"\nnode a.js\n',
    "ci/lib.sh": "lint() {\n  python a.py\n}\ngrep x notes.md\n./ci/run\n",
  };
  expect(await runBy("./ci/run", files)).toEqual(["a.py", "ci/lib.sh", "ci/run", "sub/a.js"]);
});

test("a runner's set-up files are run", async () => {
  const files = { "package.json": scripts({ test: "jest" }, { jest: { setupFiles: ["<rootDir>/sub/a.js"] } }) };
  expect(await runBy("npm test", files)).toEqual(["sub/a.js"]);
});

test("a script that the work itself provides is welcome", async () => {
  expect(await guardedPaths({}, { "check.sh": "" }, { checks: ["sh check.sh"] })).toEqual([]);
});

test("no check, however malformed, makes the guard fail", async () => {
  const pieces = [
    ..."'\"`$(){}[]<>|&;#*\\\n =!",
    "cd ",
    "sh -c ",
    "npm run ",
    "node ",
    "make ",
    "for ",
    "eval ",
    "a.sh",
  ];
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 20 }), async (check) => {
      await runBy(check, PACKAGES);
    }),
    { numRuns: 2000 },
  );
});
