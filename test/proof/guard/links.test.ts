import { expect, test } from "vitest";
import { type Files, guardedPaths, link } from "./support.ts";

test.each<[string, Files, string[]]>([
  ["an absolute path", { it: link("/tmp/it") }, ["it"]],
  ["the folder above", { "a/it": link("../../work-1/it") }, ["a/it"]],
  ["the folder above, by way of another link", { here: link("."), it: link("here/../it") }, ["it"]],
  ["a folder of programs", { ".venv": link("tools"), "tools/bin/node": "" }, [".venv"]],
  ["a file of the repository", { "a/it": link("../b/it"), "b/it": "" }, []],
  ["itself", { it: link("it") }, []],
])("a new link to %s", async (_, edits, paths) => {
  expect(await guardedPaths({}, edits)).toEqual(paths);
});

test.each<[string, Files]>([
  ["sh check.sh", { "check.sh": link("tools/real.sh") }],
  ["sh bin/real.sh", { bin: link("tools") }],
])("what %s runs is guarded behind a link", async (check, links) => {
  const base = { ...links, "tools/real.sh": "node inner.js", "inner.js": "", "other.js": "" };
  const edits = { "tools/real.sh": "true", "inner.js": "x", "other.js": "x" };
  expect(await guardedPaths(base, edits, { checks: [check] })).toEqual(["tools/real.sh", "inner.js"]);
});

test("a test is guarded behind a link, but not the source in a folder that tests link to", async () => {
  const base = { "test/a.js": link("../cases/a.js"), "test/src": link("../src"), "cases/a.js": "", "src/a.js": "" };
  expect(await guardedPaths(base, { "cases/a.js": "x", "src/a.js": "x" })).toEqual(["cases/a.js"]);
});
