// Which of its arguments each program runs, and what a Makefile's target does.

import { expect, test } from "vitest";
import { parseMakefile } from "../../../src/proof/guard/makefile.ts";
import { stepsOf } from "../../../src/proof/guard/programs.ts";

/** A file that is run is its path, with "!" before it if a shell reads it. Programs are left out. */
function described(step): string[] {
  switch (step.kind) {
    case "file":
      return [`${step.shell ? "!" : ""}${step.path}`];
    case "package script":
      return [`script ${step.name}${step.everyPackage ? " everywhere" : ""}${step.orProgram ? " or program" : ""}`];
    case "recipes":
      return [`${step.files} for ${step.targets}`];
    case "in folder":
      return step.steps.flatMap(described).map((inner) => `in ${step.folder} ${inner}`);
    default:
      return step.kind === "program" ? [] : [`${step.kind} ${step.path ?? step.name ?? step.text}`];
  }
}

/** In the command, "_" is a space within a word. Its input is the file "in". */
const stepsIn = (command: string) =>
  stepsOf({ words: command.split(" ").map((word) => word.replace(/(?<![A-Z])_/g, " ")), input: ["in"] });
const runBy = (command: string): string => stepsIn(command).flatMap(described).join("; ");

/** Each form, with each of the words in place of "%", and what it then runs. */
const FORMS: [form: string, words: string, runs: string][] = [
  [
    "% ./a x",
    "if then elif else while until do ! { time exec nohup setsid cross-env xvfb-run command env nice sudo xargs npx pnpx bunx uvx c8 nyc dotenv",
    "./a",
  ],
  ["command % ./a", "-v -V", ""],
  ["command % ./a", "-vx --v", "./a"],
  ["env % ./x ./a", "-u -n -I -P", "./a"],
  ["env % ./a", "-i -u=x -- A=1", "./a"],
  ["timeout % x 5 ./a", "-s -k --signal --kill-after", "./a"],
  ["npx % ./x ./a", "-p --package --from --with", "./a"],
  ["c8 % ./x ./a", "-r --reporter -e --lines --branches --functions --include", "./a"],
  ["% run a.py", "uv poetry pipenv pdm hatch coverage", "a.py"],
  ["% exec ./a", "bundle", "./a"],
  ["uv % ./a", "sync", ""],
  ["uv run % ./x ./a", "--project --with --python -p --extra --group --package --env-file", "./a"],
  ["uv % d run ./a", "--directory -C", "in d ./a"],
  ["uv run %", "a.pyc x-m -m-x", ""],
  ["coverage run % pytest a", "-m", "python module pytest; tests a"],
  ["% a x", "sh bash dash zsh ksh source .", "!a"],
  ["sh %", "- -e", "!in"],
  ["sh % a", "--norc -e1", "!a"],
  ["sh % a", "-n -en", ""],
  ["sh % a_b c", "-c -ec", "shell a b"],
  ["sh % pipefail my-a", "-o -eo", "!my-a"],
  ["% a b", "eval", "shell a b"],
  ["concurrently -k %:a my-npm:b", "npm pnpm yarn", "shell % run a; shell my-npm:b"],
  ["% a x", "node tsx ts-node vite-node zx python python3.12 pypy3 ruby perl php lua Rscript tsx@4.1 /bin/node", "a"],
  ["% -", "node python ruby", "in"],
  ["% a", "mypython python3x", ""],
  ["node % x a", "-r --require --import --loader --experimental-loader --test-reporter", "x; a"],
  ["node % x a", "--env-file --test-name-pattern --tsconfig -C", "a"],
  ["node % x a", "-e --eval -p --print -pe -c --check", ""],
  ["node % -r x", "a", "a"],
  ["node % a", "--require=x_y", "x y; a"],
  ["node % a", "--require=", "a"],
  ["node -- %", "-e", "-e"],
  ["node -r x % a b", "--test", "x; tests a; tests b"],
  ["% ./a", "NODE_OPTIONS=-r_x", "x; ./a"],
  ["% ./a", "OTHER=-r_x", "./a"],
  ["% x", "./a=b", "./a=b"],
  ["python % x a", "-W -X", "a"],
  ["python % x a", "-c", ""],
  ["ruby % x a", "-e -ne -pe -c", ""],
  ["ruby % x a", "-I -r", "a"],
  ["php % x a", "-r -l", ""],
  ["php % x a", "-d", "a"],
  ["lua % x a", "-e", ""],
  ["% x -f a", "awk gawk sed jq", "a"],
  ["% run -v a x", "go deno", "a"],
  ["go % a", "build", ""],
  ["find ./x % ./a {}", "-exec", "./a"],
  ["find ./x % ./a", "-name", ""],
  ["jest a % x", "-c --config --config-file --rcfile --project --require --file --setup -r", "x; tests a"],
  ["pytest % x a", "--cov --ignore --exclude -k -m", "tests a"],
  ["pytest % a", "-p", "tests a"],
  ["pytest % a", "--doctest-modules --findRelatedTests", ""],
  ["% -p x a", "tsc", "x"],
  ["npm % a", "run run-script", "script a"],
  ["npm %", "t test", "script test"],
  ["npm % -y ./a", "exec", "./a"],
  ["pnpm % ./a", "dlx x", "./a"],
  ["npm run a % d", "--prefix -C --dir --cwd", "in d script a"],
  ["npm % x run a", "--workspace --filter -F -w", "script a everywhere"],
  ["npm % run a", "--workspaces -ws -r --recursive", "script a everywhere"],
  ["npm % x run a", "--loglevel --reporter", "script a"],
  ["% -w a --cwd d", "pnpm yarn", "script a or program"],
  ["yarn % jest a", "run", "script jest or program; tests a"],
  ["yarn % a", "jest", "script jest or program; tests a"],
  ["yarn % x -v run a", "workspace workspaces", "script a everywhere or program"],
  ["% a", "bun", "script a or program; a"],
  ["% -s a b", "npm-run-all run-s run-p", "script a; script b"],
  ["% a", "turbo lerna nx", "script a everywhere"],
  ["% -j 12 A=1 a1 2b", "make gmake", "GNUmakefile,makefile,Makefile for a1,2b"],
  ["% a", "just", "justfile,Justfile,.justfile for a"],
  ["% a", "task", "Taskfile.yml,Taskfile.yaml for a"],
  ["make a % x", "-f --file --makefile --justfile", "x for a"],
  ["make -f x % d", "-C --directory", "in d x for "],
];

test.each(FORMS)("what `%s` runs is known for %s", (form, words, runs) => {
  const each = words.split(" ");
  const own = (word) => (form.startsWith("% a") && word.startsWith("/") ? `${word}; ` : "");
  expect(each.map((word) => runBy(form.replace("%", word)))).toEqual(
    each.map((word) => own(word) + runs.replace("%", word)),
  );
});

test.each([
  ["cargo +nightly -q fmt", "cargo rustfmt"],
  ["cargo clippy", "cargo clippy"],
  ["pytest -q --doctest-glob", "pytest doctest"],
  ["pytest -q", "pytest"],
  ["npx @scope/jest@1 a", "npx jest"],
  ["env", "env"],
])("`%s` runs the programs %s", (command, programs) => {
  expect(stepsIn(command).flatMap(({ kind, name }) => (kind === "program" ? name : []))).toEqual(programs.split(" "));
});

const commands = (text: string, ...targets: string[]): string[] =>
  parseMakefile(text).commandsFor(targets).filter(Boolean);

test("a Makefile's variables are filled in, and one that refers to itself ends", () => {
  const variables = "export  A  :=  1\r\noverride  B.c ?= $(A)\nB.c += 2\nNEW += 3\nLOOP = x$(LOOP)\n# A = 0\n";
  expect(
    commands(`${variables}a:\n\t@-$(B.c) \${NEW} $$x $(NONE)$(LOOP) \\\r\n$(MAKE) $(CURDIR) $(SHELL) a-b\n`),
  ).toEqual(["1 2  3 $x xxxxx  make . sh a-b"]);
});

test("a Makefile's default is its goal or its first plain target, and each target brings its prerequisites", () => {
  const rules =
    "\tstray\n.PHONY: one\n# no: rule\none two:: three four ; first $< # c\n\tsecond\nthree: # two\n\tthird $<\nother: ; fifth\n";
  expect(commands(rules)).toEqual(["first three # c", "second", "third "]);
  expect([commands(rules, "three"), commands(`${rules}.DEFAULT_GOAL := other`)]).toEqual([["third "], ["fifth"]]);
});

test("a Makefile's includes are found in each form", () => {
  expect(
    parseMakefile("D = d\ninclude  a $(D)/b\n-include c\nsinclude e\n# include f\ninclude $(NONE)").includes,
  ).toEqual(["a", "d/b", "c", "e"]);
});

test("a Makefile's lines may go on, its default is no special target, and only a line's first marks are dropped", () => {
  expect(commands(".ONESHELL:\n\tspecial\na: ;one-two\n\tthree \\\nfour\n")).toEqual(["one-two", "three  four"]);
});
