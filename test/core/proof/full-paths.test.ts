// A check that names a full path may test other files than the commit's.

// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are shell commands

import { expect, test } from "vitest";
import { checksBroughtBy, checksInCall, describeWrongTree, fullPathsIn } from "../../../src/core/proof/full-paths.ts";

const FILES = ["/app/src", "/app/run.sh", "/other/x", "/home/me/app copy", "/home/me/app/src"];
const SHELL = { home: "/home/me", user: "me", exists: (path) => FILES.includes(path) };
const pathsIn = (command) => [...new Set(fullPathsIn(command, SHELL).map(({ path }) => path))];

test.each([
  ["npm test && ./run.sh src/a ../b", []],
  ["sh /app/run.sh", ["/app/run.sh"]],
  ["a</one;b|/two>/three&/four", ["/one", "/two", "/three", "/four"]],
  ["x --prefix=/app -I/inc @/args [/list {/set", ["/app", "/inc", "/args", "/list", "/set"]],
  ["x a-I/b --I/c", []],
  ["PATH=/a:/b,/c x", ["/a", "/b", "/c"]],
  ["x ${DIR:-/app}", ["/app}"]],
  ["x file:///app/a", ["/app/a"]],
  ["curl https://example.com/a", []],
  ["x ~ ~/a ~me/b ~you/c ~x+y a~/d", ["/home/me", "/home/me/a", "/home/me/b", "/~you/c"]],
  ["x $HOME/a ${HOME}/b ${HOME:-x}/c $HOMES/e", ["/home/me/a", "/home/me/b", "/home/me/c"]],
  ['x "${HOME?no way}/d" ${HOME-old}/e', ["/home/me/d", "/home/me/e"]],
  [
    "x /home/$USER/a /home/${LOGNAME}/b /srv/$NAME/c /srv/${NAME%x}/d",
    ["/home/me/a", "/home/me/b", "/srv/*/c", "/srv/*/d"],
  ],
  ["x $(pwd)/src `pwd`/lib $PWD/a", []],
  ["x $(cat /app/a) `cat /app/b`", ["/app/a", "/app/b"]],
  ["x # as in /app/a\ny /app/b", ["/app/b"]],
  ["x a#b /app/a", ["/app/a"]],
  ["x /app/\\\nrun.sh", ["/app/run.sh"]],
  ["sh -c 'cd /app && x'", ["/app"]],
  [`node -e "require('/app/a')"`, ["/app/a"]],
  ['sh -c "x \\"/app/a\\""', ["/app/a"]],
  ['x "/home/me/app copy/a"', ["/home/me/app copy/a"]],
  ["x /home/me/app\\ copy", ["/home/me/app copy"]],
  ["sh -c '/app/run.sh now'", ["/app/run.sh", "/app/run.sh now"]],
  ["cd /app && sh run.sh src/a missing", ["/app", "/app/run.sh", "/app/src/a"]],
  ["cd /app && cd src && cd /other && cat x", ["/app", "/app/src", "/other", "/other/x"]],
  ["cd /app; cd -; sh run.sh", ["/app"]],
  ["(cd /app); sh run.sh", ["/app"]],
  ["cd /app; (cd /other; cat x); sh run.sh", ["/app", "/other", "/other/x", "/app/run.sh"]],
  ["ls /app run.sh", ["/app"]],
  ["cd /app; x src=/a src/=/b", ["/app", "/a", "/b"]],
  ["x #/a=/b\ny /c#", ["/c#"]],
  ["x /a/~/b", ["/a/~/b"]],
  ['x "/a\\d"', ["/ad", "/a\\d"]],
  ["x /a/\\b", ["/a/b"]],
  ['x "a\\"b" /c', ["/c"]],
  ['x "a\\\\" /c "d"', ["/c"]],
  ['x "/home/me/app copy/sub/a"', ["/home/me/app copy/sub/a"]],
  ['sh -c "x /a/\\$USER"', ["/a/me"]],
])("the full paths in %j", (command, paths) => {
  expect(pathsIn(command)).toEqual(paths);
});

test.each([
  "grep /app a",
  "! grep -rn /app a",
  "x && egrep  -q  -r  '/app' a",
  "x | fgrep -qe /app",
  "rg  -e /app",
  "x; rg -e /app",
  "git grep -- /app",
  "(grep  --include=*.js  -- /app)",
  "x\ngrep -v -e /app",
])("what %j searches for is no path", (command) => {
  expect(pathsIn(command)).toEqual([]);
});

test.each([
  "grep x /app",
  "grep -f /app a",
  "pgrep /app",
  "x grep /app",
  'grep "$(cat /app)" a',
  'grep "`cat /app`" a',
])("the file that %j reads is a path", (command) => {
  expect(pathsIn(command)).toEqual(["/app"]);
});

test("a path is named as the command has it", () => {
  expect(fullPathsIn("cd ~/app; cat src/a", SHELL)).toEqual([
    { written: "~/app", path: "/home/me/app" },
    { written: "/home/me/app/src/a", path: "/home/me/app/src/a" },
  ]);
});

test("the refusal says where commands run, and gives the command as it should be", () => {
  const wrong = { command: "sh /app/run.sh", written: "/app/run.sh", relative: "run.sh" };
  expect(describeWrongTree(wrong, undefined)).toBe(
    "`sh /app/run.sh` names /app/run.sh by its full path, so it would use the files there and not the commit's. " +
      "Commands run at the root of a clean checkout. Use the relative path: `sh ./run.sh`.",
  );
  expect(describeWrongTree(wrong, "web")).toContain("Commands run in web of a clean");
});

test.each([
  ["cd /app && x", "", "`x`"],
  ['cd "/app";x', "", "`x`"],
  ["y; cd /app && x", "", "`y; cd . && x`"],
  ["x /app", "..", "`x ..`"],
  ["x /app", "../a", "`x ../a`"],
  ["x /app", "..a/../b", "`x ./..a/../b`"],
  ["x /app", "$&", "`x ./$&`"],
  ["x /app /app", "a", "`./a` in its place"],
  ["x file:///app", "a", "`./a` in its place"],
  ["x /app", "*/a", "`./*/a` in its place"],
  ["x /app", "a b", "`'./a b'` in its place"],
])("the fix for %j, with %j from the root, is safe to copy", (command, relative, fix) => {
  expect(describeWrongTree({ command, written: "/app", relative }, undefined).split("relative path: ")[1]).toBe(
    `${fix}.`,
  );
});

const goals = (...checks) => [{ criteria: checks.map((check) => ({ check })) }, {}];
const steer = (steer) => ({ type: "steer", steer });

test.each([
  [{ type: "redraft", outline: { checks: ["a"], goals: goals("b", null) } }, ["a", "b"]],
  [steer({ kind: "add", goals: goals("a") }), ["a"]],
  [steer({ kind: "split", into: goals("a") }), ["a"]],
  [steer({ kind: "adopt", suggestion: "s2" }), ["second"]],
  [steer({ kind: "criterion", check: "a" }), ["a"]],
  [steer({ kind: "criterion", check: "a", remove: true }), []],
  [steer({ kind: "criterion" }), []],
  [steer({ kind: "check", command: "a" }), ["a"]],
  [steer({ kind: "check", command: "a", remove: true }), []],
  [steer({ kind: "drop" }), []],
  [{ type: "pause" }, []],
])("every check that %j brings in is looked at", (command, checks) => {
  const suggestions = ["first", "second"].map((check, index) => ({ id: `S${index + 1}`, goal: goals(check)[0] }));
  expect(checksBroughtBy(command, { suggestions })).toEqual(checks);
});

test.each([
  [{ tool: "propose", checks: ["a"], goals: goals("b") }, ["a", "b"]],
  [{ tool: "propose", goals: goals("b") }, ["b"]],
  [{ tool: "report", suggestedGoals: goals("a") }, ["a"]],
  [{ tool: "report" }, []],
  [{ tool: "review" }, []],
])("every check in an agent's %j is looked at", (call, checks) => {
  expect(checksInCall(call)).toEqual(checks);
});

test("a name is joined to no folder before a cd", () => {
  expect(fullPathsIn("sh run.sh", { ...SHELL, exists: () => true })).toEqual([]);
});
