// The planner and its drafts, through the built CLI.

import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ONE_GOAL, until, world } from "../support/world.ts";

const SENTENCE = "Greet the visitor";

function greeting(t) {
  return t.propose([
    { title: "Greet", objective: "Say hello.", criteria: [{ text: "It exists.", check: "test -f hello.txt" }] },
  ]);
}

function editor(w, body) {
  const path = join(w.root, "editor");
  writeFileSync(path, `#!/bin/sh\n${body}\n`);
  chmodSync(path, 0o755);
  return { env: { EDITOR: path, TMPDIR: w.root } };
}

test("a sentence becomes a draft that shows every command, and none runs before it is accepted", async () => {
  const w = world({
    files: { "steadyhand.json": { setup: "echo setup", checks: ["test -f README.md"] } },
    planner: async (t) => {
      t.write("scribble.txt");
      const criteria = [
        { text: "It exists.", check: 'echo own >> "$CONTROL/ran"; test -f hello.txt' },
        { text: "The README stays.", check: "test -s README.md" },
        { text: "It is polite." },
      ];
      await t.propose([{ title: "Greet", objective: t.read("README.md"), criteria }], {
        checks: ['echo wide >> "$CONTROL/ran"'],
        assumptions: ["English will do."],
      });
    },
  });
  const draft = await w.cli("run", "-m", SENTENCE);

  expect(draft.code).toBe(3);
  for (const shown of ["`echo setup`", "`test -f README.md`", "echo own", "echo wide", "English will", "A project."]) {
    expect(draft.stdout).toContain(shown);
  }
  expect(draft.stdout).toContain("`steadyhand accept greet-the-visitor`");
  expect(w.lines("ran")).toEqual([]);
  expect(w.git("branch", "--format=%(refname:short)")).toBe("main");
  expect(w.turns()).toMatchObject([{ role: "planner", prompt: expect.stringContaining(SENTENCE) }]);

  const accepted = await w.cli("accept", "--json");
  expect(accepted).toMatchObject({ code: 0, stderr: expect.stringMatching(/proving nothing new: `test -s README/) });
  expect(accepted.json.goals[0].criteria.map(({ passedOnBase }) => passedOnBase)).toEqual([false, true, false]);
  expect(w.turns("owner")[0].prompt).toMatch(/Greet the visitor.*English will do.*It is polite/s);
  expect(w.git("diff", "--name-only", "main", accepted.json.branch)).toBe("hello.txt");
});

test("an invalid proposal goes back with what to mend, and --yes accepts the valid one", async () => {
  const w = world({
    planner: async (t) => {
      const goal = { title: "Greet", objective: "", criteria: [{ text: "It exists.", check: "test -f hello.txt" }] };
      await t.propose([]);
      await t.propose([{ ...goal, after: ["Nothing"] }]);
      await t.propose([{ ...goal, after: ["G1"] }]);
      await t.report("done");
      // A terminal would hide the second command, so it must not be what runs.
      await t.propose([goal], { checks: ["true \x1b]0;; touch hidden\x07"] });
      await t.propose([goal], { checks: ["true"] });
    },
  });
  const run = await w.cli("run", "-m", SENTENCE, "--yes", "--json");

  expect(run).toMatchObject({ code: 0, json: { title: "Proposed", status: "done", checks: ["true"] } });
  const answers = w.calls().flatMap(({ role, text }) => (role === "planner" ? text : []));
  const wanted = [
    /at goals/,
    /"Nothing" in `after` is no goal/,
    /G1 after G1/,
    /only tool/,
    /control character/,
    /^Recorded/,
  ];
  expect(answers).toEqual(wanted.map((pattern) => expect.stringMatching(pattern)));
});

test("a planner that never gets it right is stopped, and the user's answer reaches it", async () => {
  const w = world({
    planner: async (t) => {
      if (t.n === 1) while (!t.signal.aborted) await t.propose([]);
      else if (t.n === 2) await t.say("Here is the plan, in prose.");
      else await t.propose([{ title: "Greet", objective: "", criteria: [{ text: "It is polite." }] }]);
    },
  });
  const stuck = await w.cli("plan", "-m", SENTENCE, "--json");

  expect(stuck).toMatchObject({ code: 3, json: { status: "needs_you", goals: [] } });
  expect(stuck.json.questions).toMatchObject([{ goal: null, text: expect.stringContaining("without calling") }]);
  expect((await w.kinds()).filter((kind) => kind === "call.refused")).toHaveLength(10);
  expect(w.turns()).toHaveLength(2);

  expect((await w.answer("One goal is enough")).json).toMatchObject({ status: "draft", goals: [{ title: "Greet" }] });
  expect(w.turns()[2].prompt).toContain("One goal is enough");
  expect((await w.log("--goal", "plan")).map(({ kind }) => kind)).toContain("call.refused");
});

test("asking for changes runs none of the refused draft's commands, and keeps the user's own checks", async () => {
  const w = world({
    planner: (t) => {
      const goals = [{ title: `Draft ${t.n}`, objective: "", criteria: [{ text: "It is polite." }] }];
      return t.propose(goals, { checks: t.n === 1 ? ['echo unwanted >> "$CONTROL/ran"'] : [] });
    },
  });
  await w.cli("plan", "-m", `${SENTENCE}\n\nCheck: \`test -d .\``);
  await w.cli("steer", "check", "test -f README.md", "-r", "Mine");
  await w.cli("steer", "check", "test -d .", "--remove", "-r", "Not mine any more");
  const second = await w.cli("plan", "--change", "Do not run that", "--json");

  expect(w.lines("ran")).toEqual([]);
  expect(second).toMatchObject({
    code: 0,
    json: { status: "draft", checks: ["test -f README.md"], goals: [{ title: "Draft 2" }] },
  });
  expect(w.turns()[1].prompt).toMatch(/echo unwanted.*Goal: Draft 1.*Do not run that/s);
});

test("a planner killed with its worker is asked again", async () => {
  const w = world({ planner: `async (t) => { if (t.n === 1) await t.gate("plan"); await (${greeting})(t); }` });
  const run = w.start(["run", "-m", SENTENCE]);
  await w.reached("plan");
  run.child.kill("SIGKILL");
  await run.result;

  expect(await w.cli("resume", "--json")).toMatchObject({ code: 3, json: { status: "draft", goals: [{ id: "G1" }] } });
  await until(() => w.processes().length === 0);
});

test("with the planner turned off, prose is refused before a plan is made", async () => {
  const w = world({ roles: { planner: null } });
  expect(await w.cli("run", "-m", SENTENCE, "--json")).toMatchObject({ code: 2, json: { error: {} } });
  expect(w.turns()).toEqual([]);
});

test("plan --edit stores the edit, and keeps a mistaken one in a file that it takes back", async () => {
  const w = world();
  await w.cli("plan", "-m", ONE_GOAL);
  const mistake = 'echo chatter; printf "\\n## Goal: Wave\\n\\nAfter: G9\\n" >> "$1"';
  const refused = await w.start(["plan", "--edit", "--json"], editor(w, mistake)).result;

  expect(refused).toMatchObject({ code: 2, json: { error: { code: "BAD_BRIEF" } } });
  const [, command, path] = /`steadyhand (plan --edit --plan greet (\S+))`/.exec(refused.json.error.message);
  expect(readFileSync(path, "utf8")).toContain("## Goal: Wave");
  expect((await w.status()).goals).toHaveLength(1);

  const mend = 'sed s/G9/none/ "$1" > "$1.new" && mv "$1.new" "$1"';
  const mended = await w.start([...command.split(" "), "--json"], editor(w, mend)).result;
  expect(mended.json).toMatchObject({ status: "draft", goals: [{ id: "G1" }, { title: "Wave", after: [] }] });
});

test("plan --replace ends the old plan's leases in the same commit, and log shows the new history", async () => {
  const w = world({ owner: (t) => (t.n === 1 ? t.gate("work") : t.write("bye.txt")) });
  const old = w.startRun();
  await w.reached("work");
  const brief = "# Part\n\n## Goal: Say goodbye\n\nCheck: `test -f bye.txt`";
  const replaced = await w.cli("plan", "--replace", "-m", brief, "--json");

  expect(replaced.json).toMatchObject({ id: "greet", status: "draft", goals: [{ title: "Say goodbye" }] });
  expect(await old.result).toMatchObject({ code: 3, json: { status: "draft", revision: replaced.json.revision } });
  expect(w.processes()).toEqual([]);
  expect(await w.kinds()).toEqual(["plan.replaced", "plan.created"]);
  expect((await w.log("--all")).map(({ kind }) => kind)).toContain("turn.started");

  const { code, json } = await w.cli("accept", "--json");
  expect(code).toBe(0);
  expect(w.git("diff", "--name-only", "main", json.branch)).toBe("bye.txt");
  expect(w.turns("owner")[1].prompt).not.toMatch(/greeting|Hand-over/);
  expect((await w.cli("log", "--transcript")).stdout).not.toContain("greeting");
});

test("an edit of a draft that changed while the editor was open is refused, and kept", async () => {
  const w = world();
  await w.start(["plan", "-"], { input: "# Greet\n\n## Goal: Greet\n" }).result;
  const wait = `touch "$CONTROL/edit.reached"; until test -f "$CONTROL/edit.open"; do sleep 0.05; done`;
  const editing = w.start(["plan", "--edit", "--json"], editor(w, `${wait}\necho '## Goal: Mine' >> "$1"`));
  await w.reached("edit");
  await w.cli("steer", "reword", "G1", "Theirs", "--reason", "Better.");
  w.open("edit");

  const { error } = (await editing.result).json;
  expect(error).toMatchObject({ code: "DRAFT_CHANGED", message: expect.stringContaining("your edits are kept") });
  expect((await w.status()).goals.map(({ title }) => title)).toEqual(["Theirs"]);
});
