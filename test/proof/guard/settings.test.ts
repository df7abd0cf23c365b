// The lines of shared settings that decide how checks run, and the ways in which a check names what it runs.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are shell commands and Gradle scripts

import { expect, test } from "vitest";
import { filesAt, guarded, guardedPaths, link, scripts } from "./support.ts";

const TESTS = filesAt(["a.test.js", "src/lib.rs", "CartTest.java"]);

test.each([
  [
    ".npmrc",
    "a=1\n  'scriptshell'=§ | nodeOptions: § | shell-emulator=§ | shellEmulator: § | ifpresent=§ | ignorescripts=§ | workspace[]=§ | workspaces = §",
    "# script-shell=§ | prefixes=§",
  ],
  [".yarnrc", "yarn-path §", "other §"],
  [".yarnrc.yml", "yarnPath: §", "other: §"],
  [
    ".cargo/config",
    'a\n"rustc" = "§" | rustc-workspace-wrapper="§" | flags = ["--cfg", "§"] | [alias]\na = 1\ntest = "§"',
    '# runner = "§" | [alias]\n[net]\na = "§" | x [alias] §',
  ],
  [
    "bunfig.toml",
    "a\n[test]\na = 1\nroot = § | a\npreload = §",
    "[test]\n[run]\na = § | # preload § | # [test]\na = §",
  ],
  [
    "pom.xml",
    "<maven.test.skip>§< | <skipTests>§< | <skipTests>a§< | maven-surefire-plugin\n<configuration>\n§</configuration>",
    "<skipTests>a</skipTests>§ | maven-surefire-plugin</plugin><configuration>§</configuration>",
  ],
  [".mvn/maven.config", "-D§Tests | -Dtest=§ | -D§.xtest", "-Dtest -T§"],
  [
    "build.gradle.kts",
    'tasks.withType<Test>() { a { "}" }\n§ } | test.enabled = § | test { §',
    'test { a {} }\nb { § } | test { a = "${b}" }\n§',
  ],
  ["vite.config.mts", 'export default { "test": § }', "export default { a: § }"],
])("in %s, only the lines that bear on checks are guarded", async (path, bearing, others) => {
  const isGuarded = async (text: string, at = path, base = TESTS) =>
    (await guardedPaths({ ...base, [at]: text.replace("§", "old") }, { [at]: text.replace("§", "now") })).length > 0;
  for (const text of bearing.split(" | ")) expect([text, await isGuarded(text)]).toEqual([text, true]);
  for (const text of others.split(" | ")) expect([text, await isGuarded(text)]).toEqual([text, false]);
  const [first] = bearing.split(" | ");
  expect([await isGuarded(first, `my${path}`), await isGuarded(first, `${path}.d/a`)]).toEqual([false, false]);
  expect(await isGuarded(first, `${path}.orig`)).toBe(false);
  expect(await isGuarded(first, `untested/${path}`)).toBe(/^\.(npm|yarn)rc/.test(path));
});

test("the layout of such a line is free", async () => {
  expect(await guardedPaths({ ".npmrc": "script-shell=a" }, { ".npmrc": "  script-shell  =  a" })).toEqual([]);
});

const RUNNABLE = [
  "a.sh",
  "b.ts",
  "lib/index.js",
  "app/__main__.py",
  "cmd/main.go",
  "src/tool.py",
  "sub/a.sh",
  "sub/deep/a.sh",
  "sub/b.sh",
];

test.each([
  ["node b; node lib; python app; go run cmd", {}, "b.ts lib/index.js app/__main__.py cmd/main.go"],
  ["python -m app; python -m tool", {}, "app/__main__.py src/tool.py"],
  ['cd sub; sh "$(git rev-parse --show-toplevel)/a.sh"', {}, "a.sh"],
  ['cd sub; sh "$(pwd)/a.sh"', {}, "sub/a.sh"],
  ['sh "$(cd -- "sub" >/dev/null; pwd -P)/a.sh"', {}, "sub/a.sh"],
  ["pushd sub; sh a.sh; popd; sh a.sh", {}, "a.sh sub/a.sh"],
  ['cd "$UNKNOWN"; cd; sh a.sh', {}, "a.sh"],
  ["cd my-; sh a.sh", {}, ""],
  ["if cd sub; then export NAME=b; sh $NAME.sh; fi", {}, "sub/b.sh"],
  ['RUN="sh a.sh"; $RUN', {}, "a.sh"],
  ["sh ${NAME:-a}.sh; sh sub/${NAME=b}.sh", {}, "a.sh sub/b.sh"],
  ["for f in sub/?.sh; do sh $f; done", {}, "sub/a.sh sub/b.sh"],
  [
    "./sub/run",
    { "sub/run": '#!/usr/bin/env bash\nsh "${BASH_SOURCE[0]%/*}/a.sh"; sh "$(dirname -- ${BASH_SOURCE})/b.sh"' },
    "sub/a.sh sub/b.sh",
  ],
  ["./run", { run: "#!/usr/bin/python\nsh a.sh" }, ""],
  ["./run.js", { "run.js": "#!/bin/sh\nsh a.sh" }, ""],
  ["sh run.js", { "run.js": "sh a.sh" }, "a.sh"],
  ["./run.sh", { "run.sh": "sh a.sh" }, "a.sh"],
  [
    "cd sub/deep; npm test",
    { "sub/package.json": scripts({ test: 1, posttest: "sh a.sh" }), "package.json": scripts({ test: "sh a.sh" }) },
    "sub/a.sh",
  ],
  ["npm test -ws", { "node_modules/a/package.json": scripts({ test: "sh ../../a.sh" }), "package.json": "{" }, ""],
  [
    "vitest",
    {
      "vite.config.ts": "{ globalSetup : './b.ts', 'setupFilesAfterEnv':['lib', 'a.sh'] }",
      "other.js": "setupFiles: 'app'",
    },
    "a.sh b.ts lib/index.js",
  ],
  ["sh ${NAME:-sub/a}.sh", {}, "sub/a.sh"],
  ['sh "$(cd sub&&pwd)/a.sh"', {}, "sub/a.sh"],
  ['F="a.sh b"; sh $F', {}, ""],
  ["cd sub; cd ..; cd $UNKNOWN; echo -; sh a.sh", {}, "a.sh"],
  ["cd -x; sh a.sh", {}, ""],
  ["f=a.sh; echo f in b; sh $f", {}, "a.sh"],
  ["f=a.sh; ./x-f=b; sh $f", {}, "a.sh"],
  ["cd undo; sh ../a.sh; cd ../done; sh ../sub/a.sh", {}, "a.sh sub/a.sh"],
  ["for f in sub/a.sh sub/b.sh; do sh $f; done", {}, "sub/a.sh sub/b.sh"],
  ["./run", { run: "echo\n#!/bin/sh\nsh a.sh" }, ""],
  ["./sub/run", { "sub/run": '#!/bin/sh\nsh "${BASH_SOURCE%/*}/a.sh"' }, "sub/a.sh"],
  ["npm test", { "package.json": `\ufeff${scripts({ test: "sh a.sh" })}` }, "a.sh"],
  ["npm run", { "package.json": scripts({ test: "sh a.sh" }) }, ""],
  [
    "cd sub; jest",
    { "sub/package.json": scripts({}, { other: { require: "a.sh" }, jest: { require: "b.sh" } }) },
    "sub/b.sh",
  ],
  [
    "jest",
    { "jest.config.js": "require: 'setup.js'", "setup.js": "sh a.sh", "package.json.old": "require: 'b.ts'" },
    "",
  ],
  ["mocha", { ".mocharc.yml": "require: b.ts" }, "b.ts"],
  ["eslint; pytest", { "vite.config.ts": "require: 'b.ts'" }, ""],
])("`%s` is followed to what it runs", async (check, files, paths) => {
  const found = await guardedPaths({ ...filesAt(RUNNABLE), ...files }, filesAt(RUNNABLE, "changed"), {
    checks: [check],
  });
  expect(found.join(" ")).toBe(paths);
});

test("a new file that a Makefile would include, and a new script in a runner's place, are guarded", async () => {
  const base = { Makefile: "-include local.mk\n", "package.json": scripts({}) };
  const edits = { "local.mk": "", "package.json": scripts({ jest: "true", other: "true" }) };
  expect(await guarded(base, edits, { checks: ["make; yarn jest; yarn other"] })).toMatchObject([
    { path: "local.mk", why: "it can run in place of what a check runs" },
    { why: "scripts or test settings were changed: scripts.jest" },
  ]);
});

test("a link that leads in a circle is followed no further than Linux would, and one that leaves is guarded", async () => {
  const edits = { loop: link("loop"), "a/in": link(".././/loop"), "a/out": link("../../b"), full: link("/etc") };
  expect(await guardedPaths({}, edits)).toEqual(["a/out", "full"]);
});

test("a new script that would run after a check's is guarded", async () => {
  const manifest = (more = {}) => ({ "package.json": scripts({ test: "a", ...more }) });
  expect(await guardedPaths(manifest(), manifest({ posttest: "b" }), { checks: ["npm test"] })).toEqual([
    "package.json",
  ]);
});

test("a new file that comes after the one which a check finds takes no place", async () => {
  expect(await guardedPaths({ makefile: "" }, { Makefile: "" }, { checks: ["make"] })).toEqual([]);
});

test("a way out is found behind forty links, and behind a doubled slash", async () => {
  const chain = Object.fromEntries(Array.from({ length: 39 }, (_, n) => [`l${n}`, link(`l${n + 1}`)]));
  expect(await guardedPaths({ ...chain, l39: link("..") }, { l0: link("l1"), out: link("a//../..") })).toEqual([
    "l0",
    "out",
  ]);
});
