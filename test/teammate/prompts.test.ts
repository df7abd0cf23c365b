// Each role's prompt says what is so, and has what the role needs.

import { expect, test } from "vitest";
import { ONE_GOAL, until, world } from "../support/world.ts";

const section = (prompt: string, title: string): string =>
  prompt.split(/^#+ /m).find((part) => part.startsWith(title)) ?? "";

test("an answer reaches the owner and the reviewer with its question", async () => {
  const w = world({
    owner: (t) => (t.n === 1 ? t.report("blocked", "Which word: Ahoy, or Howdy?") : t.write("hello.txt")),
  });
  expect((await w.run()).code).toBe(3);
  expect((await w.answer("The second one.")).code).toBe(0);
  for (const { prompt } of [w.turns("owner")[1], w.turns("reviewer")[0]]) {
    expect(section(prompt, "Guidance")).toMatch(/was asked:.*Ahoy, or Howdy\?.*The user: The second one\./s);
  }
});

test("earlier goals are those in the checkout, and the others are named as not its work", async () => {
  const goal = (n, title, after) =>
    `## Goal: ${title}\n\nAfter: ${after}\n\nMake the ${title}.\n\n- It exists. Check: \`test -f G${n}\`\n`;
  const w = world({
    owner: async (t) => {
      if (t.goal === "G1" && t.n === 1) await t.gate("G1");
      if (t.goal === "G2" && t.n === 1) {
        await t.gate("G2");
        return t.report("progress");
      }
      t.write(t.goal, `${t.n}\n`);
      await t.report("done", `Summary of ${t.goal}.`);
    },
  });
  const brief = ["# House", goal(1, "walls", "none"), goal(2, "garden", "none"), goal(3, "roof", "G1, G2")].join(
    "\n\n",
  );
  const running = w.startRun(brief);
  await w.reached("G2");
  w.open("G1");
  await until(async () => (await w.status()).goals[0].status === "done");
  w.open("G2");
  expect((await running.result).code).toBe(0);
  await w.cli("revise", "G1", "Thicker.");
  expect((await w.cli("resume")).code).toBe(0);

  const prompts = (id) => w.turns("owner").flatMap((turn) => (turn.goal === id ? turn.prompt : []));
  const [[walls, revised], [, garden], [roof]] = ["G1", "G2", "G3"].map(prompts);
  const named = (prompt, title) => section(prompt, title).match(/(?<=^- )G\d/gm) ?? [];
  const lists = (prompt) => [named(prompt, "What earlier goals did"), named(prompt, "The plan's other goals")];
  expect(lists(walls)).toEqual([[], ["G2", "G3"]]);
  expect(walls).toContain("- G3, roof: Make the roof.");
  expect(lists(garden)).toEqual([[], ["G3", "G1"]]);
  expect(lists(roof)).toEqual([["G1", "G2"], []]);
  expect(roof).toContain("- G1, walls: Summary of G1.");
  expect(lists(revised)).toEqual([["G2", "G3"], []]);
});

test("the arbiter gets the results of the checks, or hears that there are none", async () => {
  const w = world({
    roles: { arbiter: "c" },
    owner: (t) => (t.n === 1 ? t.report("blocked", "May I?") : t.write("hello.txt")),
    reviewer: (t) => t.call("review", { verdict: "blocked", summary: "I cannot tell." }),
    arbiter: (t) => t.rule("proceed"),
    limits: { arbitrations: 2 },
  });
  expect((await w.run(ONE_GOAL)).code).toBe(0);
  const [unchecked, checked] = w.turns("arbiter").map(({ prompt }) => section(prompt, "The results of the checks"));
  expect(unchecked).toContain("has not run the checks on this commit");
  expect(checked).toMatch(/They prove it\.\s+- `test -f hello.txt` passed/);
});

test("the planner is told its role once, and gets the baseline's results and times", async () => {
  const w = world({
    files: { "steadyhand.json": { checks: ["true", "echo no linter; exit 3"] } },
    roles: { planner: "c" },
    planner: (t) => t.propose([{ title: "Greet", objective: "", criteria: [{ text: "It greets." }] }]),
  });
  await w.cli("plan", "-m", "Greet the world.");
  const [{ prompt }] = w.turns("planner");
  expect(prompt.match(/You are the planner/g)).toHaveLength(1);
  const baseline = section(prompt, "How the checks do before any work");
  expect(baseline).toMatch(/`true` passed, in \d+ m?s\./);
  expect(baseline).toMatch(/failed with exit code 3, in \d+ m?s\.\s+```\nno linter/);
});

test("the reviewer is asked about conventions, and gets each diff once", async () => {
  const w = world({
    files: { "check.sh": "test -f README.md # as it was\n" },
    owner: (t) => {
      t.write("check.sh", "true # weakened\n");
      t.write("hello.txt", "greetings\n");
    },
    reviewer: (t) => t.approve(["check.sh"]),
  });
  expect((await w.run(`${ONE_GOAL}- It holds. Check: \`sh check.sh\`\n`)).code).toBe(0);
  const [{ prompt }] = w.turns("reviewer");
  expect(prompt).toContain("the repository's conventions");
  expect(prompt.match(/^\+(true # weakened|greetings)$/gm)).toEqual(["+true # weakened", "+greetings"]);
  expect(section(prompt, "The change")).toContain("check.sh | +1 -1");
});

test("a later goal gets the answers for an earlier one, and the setup that its checks run after", async () => {
  const w = world({
    files: { "steadyhand.json": { setup: "echo ready" } },
    owner: (t) => (t.goal === "G1" && t.n === 1 ? t.report("blocked", "Ahoy, or Howdy?") : t.write(t.goal)),
  });
  const goal = (n) => `## Goal: Part ${n}\n\n- It exists. Check: \`test -f G${n}\`\n`;
  expect((await w.run(`# Greet\n\n${goal(1)}\n${goal(2)}`)).code).toBe(3);
  expect((await w.answer("The second one.")).code).toBe(0);
  const [, first, second] = w.turns("owner").map(({ prompt }) => prompt);
  expect(first).not.toContain("What the user answered");
  expect(section(second, "What the user answered")).toMatch(/Ahoy, or Howdy\?.*The user: The second one\./s);
  expect(second).toContain("Before the checks it runs `echo ready` there.");
});

test("the owner of a sync is told of a merge commit, and of no other work that landed", async () => {
  const w = world({ owner: (t) => t.write("hello.txt", `${t.goal}\n`) });
  expect((await w.run()).code).toBe(0);
  w.commit({ "hello.txt": "user\n" });
  expect((await w.cli("sync")).code).toBe(0);
  const [first, sync] = w.turns("owner").map(({ prompt }) => prompt);
  expect(section(first, "The commit's message")).toMatch(/as one commit.*recent subjects/s);
  expect(section(sync, "The commit's message")).toContain("lands as a merge commit");
  expect(section(sync, "Conflicts")).toContain("hello.txt");
  expect(sync).not.toMatch(/as one commit|recent subjects|Other goals landed|must pass as well/);
});

test("the prompts of one role begin alike for every goal: with the role's rules, and then the plan", async () => {
  const w = world({
    files: { "steadyhand.json": { setup: "echo ready" } },
    roles: { arbiter: "c" },
    owner: (t) => (t.prompt.includes("## Guidance") ? t.write(t.goal) : t.report("blocked", "May I?")),
    arbiter: (t) => t.rule("revise"),
  });
  const goal = (n) => `## Goal: Part ${n}\n\n- It exists. Check: \`test -f G${n}\`\n`;
  expect((await w.run(`# Greet\n\nBe polite.\n\n${goal(1)}\n${goal(2)}`)).code).toBe(0);
  for (const [role, lastRule] of [
    ["owner", "`suggestedGoals`"],
    ["reviewer", "you have given no verdict"],
    ["arbiter", "`escalate`"],
  ]) {
    const [first, second] = ["G1", "G2"].map((id) => w.turns(role).find((turn) => turn.goal === id).prompt);
    const beginning = first.slice(0, first.indexOf("## Goal G1"));
    expect(beginning).toMatch(new RegExp(`${lastRule}.*# Plan: Greet\\s+Be polite\\.`, "s"));
    expect(second.slice(0, beginning.length)).toBe(beginning);
  }
});

test("the planner's prompts begin alike for every brief", async () => {
  const w = world({
    roles: { planner: "c" },
    planner: (t) => t.propose([{ title: "Greet", objective: "", criteria: [{ text: "It greets." }] }]),
  });
  await w.cli("plan", "-m", "Greet the world.");
  await w.cli("plan", "-m", "Wave to the world.");
  const [first, second] = w.turns("planner").map(({ prompt }) => prompt.slice(0, prompt.indexOf("# The brief")));
  expect(first).toContain("Never drop an item inside an assumption.");
  expect(second).toBe(first);
});
