import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pathsWritten } from "../../src/attached/writes.ts";
import { openSqlite } from "../../src/system/sqlite.ts";
import { serve } from "../support/serve.ts";
import { attachedWorld, claimed, harness } from "./support.ts";

const context = (answer) => answer?.hookSpecificOutput.additionalContext;

test("with no claim a hook prints nothing, and opens no store", async () => {
  const w = attachedWorld();
  for (const event of ["SessionStart", "PreToolUse", "Stop"]) expect(await harness(w, "any").hook(event)).toBe(null);
  expect(existsSync(join(w.home, "store.db"))).toBe(false);
});

test("a stop is blocked while a check fails or the reviewer objects, and let through once the goal lands", async () => {
  const { w, s } = await claimed({ reviewer: (t) => (t.n === 1 ? t.revise("Be warmer.") : t.approve()) });
  expect(await s.hook("Stop")).toEqual({
    decision: "block",
    reason: expect.stringContaining("`test -f hello.txt` failed"),
  });
  w.write({ "hello.txt": "hi\n" });
  expect((await s.hook("Stop")).reason).toContain("Be warmer.");
  w.write({ "hello.txt": "hello, friend\n" });
  expect(await s.hook("Stop")).toEqual({ systemMessage: expect.stringContaining("The plan is done") });
  expect(await s.hook("Stop")).toBe(null);
});

test("blocking ends at the bound, with a question for the user", async () => {
  const { w, s } = await claimed({ limits: { idleTurns: 2 } });
  expect((await s.hook("Stop")).decision).toBe("block");
  expect(await s.hook("Stop")).toEqual({ systemMessage: expect.stringContaining("cannot go on without you") });
  expect(await s.hook("Stop")).toBe(null);
  await w.cli("answer", "Name it hello.txt.");
  expect(context(await s.hook("SessionStart", { source: "compact" }))).toMatch(/session is chat\..*Name it hello.txt/s);
  expect(w.turns()).toEqual([]);
});

test("messages and follow-ups each arrive once, at their moment", async () => {
  const { w, s, session } = await claimed();
  const api = await serve(w);
  for (const delivery of ["inbox", "steer"]) await api.post("/plans/greet/say", { text: `By ${delivery}.`, delivery });
  for (const text of ["First follow-up.", "Second follow-up."]) await api.post(`/sessions/${session}/turns`, { text });
  expect((await api.get("/sessions")).items).toMatchObject([{ id: session, mode: "attached", agent: "claude" }]);

  expect(context(await s.hook("PostToolUse"))).toMatch(/^[^\n]*By steer\.$/);
  expect(await s.hook("PostToolUse")).toBe(null);
  expect((await s.hook("Stop")).reason).toMatch(/By inbox\..*First follow-up\.$/s);
  expect(await s.done()).toMatch(/Nothing was reported yet.*Second follow-up\.$/s);
  expect((await api.get(`/sessions/${session}`)).turns.map(({ state }) => state)).toEqual(["ended", "running"]);
  expect((await w.status()).goals[0]).toMatchObject({
    counters: { turns: 0 },
    messages: [{ state: "arrived" }, { state: "arrived" }],
  });
});

test("another session is told who holds the checkout, and may write only elsewhere", async () => {
  const { w, s, session } = await claimed();
  const other = harness(w, "second");
  expect(await other.edit()).toMatch(new RegExp(`${session}.*holds G1.*steadyhand release G1`));
  expect(await other.edit("../repo-2/x")).toBe(null);
  expect(await s.edit()).toBe(null);
  expect(context(await other.hook("SessionStart"))).toMatch(/holds G1.*Write the greeting/s);
  expect(await other.hook("Stop")).toBe(null);

  const write = { tool_name: "write_file", tool_input: { file_path: "x" } };
  expect(await harness(w, "third", { name: "gemini" }).hook("BeforeTool", write)).toMatchObject({ decision: "deny" });
  expect(await other.hook("PreToolUse", write, { STEADYHAND_SESSION: "driven" })).toBe(null);
});

test("a hook that cannot work lets the user go on, changes nothing, and leaves a record", async () => {
  const { w } = await claimed();
  const { revision } = await w.status();
  const before = w.hookProblems().length;
  const hook = (input) => w.start(["hook", "claude"], { input }).result;
  const store = openSqlite(join(w.home, "store.db"), {});
  store.exec("BEGIN IMMEDIATE");
  const waited = await hook(JSON.stringify({ hook_event_name: "Stop", session_id: "first", cwd: w.repo }));
  store.close();

  for (const result of [waited, await hook("not JSON")])
    expect(result).toMatchObject({ code: 0, stdout: "", stderr: "" });
  expect(w.hookProblems().slice(before)).toMatchObject([
    { problem: "The store did not answer in 2 s." },
    { harness: "claude" },
  ]);
  expect((await w.status()).revision).toBe(revision);
});

test.each([
  ["echo a > out; cat in >> ../log 2>&1", ["/r/out", "/log"]],
  ["cd sub && FOO=1 sed -i s/a/b/ f", ["/r/sub/f"]],
  ["cat > new <<'EOF'\nrm inside\nEOF\ntouch after", ["/r/new", "/r/after"]],
  ["cp a /tmp/b | tee t", ["/tmp/b", "/r/t"]],
  ["bash -lc 'rm -rf build/*'", ["/r/build/*"]],
  ["git -C /other checkout main; git stash", ["/other", "/r"]],
  ["apply_patch <<'E'\n*** Begin Patch\n*** Add File: p\n*** End Patch\nE", ["/r/p"]],
  ["git status && git stash list; sed -n 1p f; grep '>' f; echo 'rm x' < in", []],
  ["echo a > $OUT", []],
])("%j writes %j", async (command, paths) => {
  expect(await pathsWritten("Bash", { command }, "/r")).toEqual(paths);
});

test("a Codex patch writes each path that it names", async () => {
  const command =
    "*** Begin Patch\n*** Update File: a\n*** Move to: /b\n+*** Add File: no\n*** Delete File: c\n*** End Patch";
  expect(await pathsWritten("apply_patch", { command }, "/r")).toEqual(["/r/a", "/b", "/r/c"]);
  expect(await pathsWritten("Read", { file_path: "a" }, "/r")).toEqual([]);
});
