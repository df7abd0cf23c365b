// A plan from another tool, from its text to its proof: what is read, what is said before the first turn, and what is offered.

import { join } from "node:path";
import { expect, test } from "vitest";
import { DOWN, ENTER, terminal } from "../steering/terminal.ts";
import { world } from "../support/world.ts";

const PLAN = `# Greeting

### Task 1: Make room
- [x] Clear the desk

### Task 2: Write the greeting
- [x] Pick the words
- [ ] Write them down

Run: \`git commit -am greeting\`
`;
const TESTED = { "package.json": { scripts: { test: "test -f README.md", lint: "true", build: "true" } } };
const addsCheck = (t) =>
  t.propose([
    {
      title: "The planner's own title",
      objective: "Its own words.",
      criteria: [{ text: "Write them down", check: "test -f hello.txt" }, { text: "A wish of its own." }],
    },
  ]);

test("with no terminal, a run names what is ticked, unchecked and not taken, and goes on", async () => {
  const w = world({ files: TESTED });
  const { code, stderr, json } = await w.run(PLAN);

  const before = stderr.slice(0, stderr.indexOf("Turn 1"));
  expect(before).toContain("There is no steadyhand.json. This project's tests seem to run with `npm test`.");
  expect(before).toContain('1 task is not handed out, since all its boxes are ticked: "Make room".');
  expect(before).toContain("not taken as checks: `git commit -am greeting`.");
  expect(before).toContain("1 goal has no check, so no command will prove it:\n- G1 Write the greeting");
  expect([code, json.checks, json.notices.map(({ kind }) => kind)]).toEqual([0, [], ["ticked", "not_checked"]]);
  expect(w.turns("owner").map(({ prompt }) => prompt)).toEqual([
    expect.stringContaining("- [x] Pick the words\n- [ ] Write them down"),
  ]);
});

test("--add-checks takes only checks from the planner, and runs none before the draft is accepted", async () => {
  const w = world({ planner: addsCheck });
  const { code, json } = await w.run(PLAN, "--add-checks");

  expect([code, json.status, json.title]).toEqual([3, "draft", "Greeting"]);
  expect(json.goals).toMatchObject([
    {
      title: "Write the greeting",
      objective: expect.stringContaining("Pick the words"),
      criteria: [
        { text: "Pick the words", check: null },
        { text: "Write them down", check: "test -f hello.txt", evidence: null },
      ],
    },
  ]);
  expect((await w.cli("accept", "gree", "--json")).json.goals).toMatchObject([{ status: "done", strength: "shown" }]);
});

test("a terminal offers the test command and the planner's checks, and the draft can go to the background", async () => {
  const w = world({
    files: { ...TESTED, "plan.md": PLAN },
    planner: addsCheck,
    owner: async (t) => {
      await t.gate("work");
      t.write("hello.txt");
    },
  });
  const tty = terminal(w, "steadyhand run plan.md");
  expect(await tty.sees("Must every goal of this plan pass that?")).toContain("`npm test`");
  tty.type("y");
  expect(await tty.sees("Have the planner add checks?")).toContain("G1 Write the greeting");
  tty.type("y");
  await tty.sees("Accept it, and go on in the background");
  await tty.sees("Leave it as a draft");
  tty.type(DOWN + DOWN + DOWN + ENTER);
  await tty.sees("It goes on in the background.");
  expect(await tty.exited).toBe(0);

  await w.reached("work");
  w.open("work");
  expect((await w.cli("resume", "--json")).json).toMatchObject({ status: "done", checks: ["npm test"] });
});

test("what the planner leaves out is in the draft, and stays a notice", async () => {
  const w = world({
    planner: (t) =>
      t.propose([{ title: "Greet", objective: "", criteria: [{ text: "So.", check: "test -f hello.txt" }] }], {
        leftOut: [{ what: "Ring the printers", why: "It needs a person." }],
      }),
  });
  const text = 'The planner left out "Ring the printers". It needs a person.';
  expect((await w.cli("plan", "-m", "- [ ] Greet\n- [ ] Ring the printers")).stdout).toContain(`Notices:\n- ${text}`);
  expect((await w.cli("accept", "--json")).json.notices).toEqual([{ kind: "left_out", goal: null, paths: [], text }]);
});

test("init offers the lint and build scripts", async () => {
  const w = world({ files: TESTED });
  expect((await w.cli("init", "--json")).json).toMatchObject({
    config: { checks: ["npm test"] },
    offered: ["npm run lint", "npm run build"],
  });
  const tty = terminal(w, "steadyhand init --force && cat steadyhand.json");
  await tty.sees("npm run build");
  tty.type(`${DOWN} ${ENTER}`);
  await tty.sees('// You could add: "npm run build"');
  await tty.sees('"checks": ["npm test", "npm run lint"]');
  expect(await tty.exited).toBe(0);
});

test("the start of an id names a plan, unless it could be two", async () => {
  const w = world();
  for (const title of ["Retry uploads", "Retry logins"]) await w.cli("plan", "-m", `## Goal: ${title}`);
  expect((await w.status("retry-u")).id).toBe("retry-uploads");
  expect((await w.cli("clean", "retry-u")).code).toBe(0);
  const cwd = join(w.root, "other");
  w.git("clone", "-q", w.repo, cwd);
  expect((await w.start(["cancel", "retry-u", "--json"], { cwd }).result).json.error.code).toBe("NO_PLAN");
  expect((await w.start(["status", "retry-u", "--json"], { cwd: w.root }).result).json.status).toBe("draft");
  expect(await w.cli("cancel", "retry")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"retry" could be `retry-logins`, `retry-uploads`.'),
  });
});

test("a brief that is too long for the planner's prompt is a notice on its draft", async () => {
  const w = world({
    roles: { planner: "c" },
    planner: (t) => t.propose([{ title: "All", objective: "Do it.", criteria: [{ text: "Done.", check: "false" }] }]),
  });
  const input = `# Many\n\n${"- [ ] Do one more small thing.\n".repeat(2500)}`;
  const { json } = await w.start(["plan", "-", "--json"], { input }).result;
  expect([json.status, json.notices.map(({ text }) => text)]).toEqual([
    "draft",
    ["The brief is over 60,000 characters, so the planner got only its start and its end."],
  ]);
});
