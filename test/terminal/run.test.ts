// What a run shows and asks while it goes on, and what its report says of it.

import { expect, test } from "vitest";
import { ENTER, terminal } from "../steering/terminal.ts";
import { ONE_GOAL, until, world } from "../support/world.ts";

const gated = (name) => `until test -f "$CONTROL/${name}.open"; do sleep 0.05; done`;
const TWO_GOALS = `${ONE_GOAL}\n## Goal: Wave\n\nAfter: none\n\nCheck: \`test -f wave.txt\`\n`;
const asksOnce = async (t) => {
  if (t.goal === "G2" && t.n === 1) return t.report("blocked", "Which hand?");
  if (t.goal === "G1") await t.gate("work");
  t.write(t.goal === "G1" ? "hello.txt" : "wave.txt");
};

test("setup and a check show their command, time and masked last line, and the report counts them", async () => {
  const w = world({
    env: { SOME_API_KEY: "key-from-the-environment" },
    files: {
      "brief.md": ONE_GOAL,
      "install.sh": `echo Resolving; echo Fetching with $SOME_API_KEY; ${gated("setup")}`,
      "suite.sh": `echo Halfway; ${gated("check")}`,
      "steadyhand.json": { setup: "sh install.sh", checks: ["sh suite.sh"] },
    },
  });
  const tty = terminal(w, "steadyhand run brief.md", {}, 80);
  await tty.sees("sh install.sh");
  await tty.sees("Fetching with");
  const { stdout } = await w.cli("status");
  expect(stdout).toMatch(/Setup, running for \d+ s: `sh install.sh`\n {2}Fetching with /);
  expect(stdout).not.toContain("key-from");
  w.open("setup");
  await tty.sees("Halfway");
  expect((await w.status()).running).toMatchObject([
    { goal: null, kind: "check", command: "sh suite.sh", lastLine: "Halfway" },
  ]);
  w.open("check");
  expect(await tty.exited).toBe(0);

  expect((await w.status()).running).toBeUndefined();
  const report = (await w.cli("report")).stdout;
  expect(report).toContain("It changes 1 file: +1 −0 lines.");
  expect(report).toMatch(
    /## Needs you\n\nNothing.\n\n## Goals\n\n- G1 Write the greeting: done, \*\*shown\*\*\n\n## Evidence/,
  );
  expect(report).toMatch(/\| Agents' turns \| .*\n\| Checks \| .*\n\| Setup \| /);
});

test("a killed worker's command is not shown as running", async () => {
  const w = world({ files: { "steadyhand.json": { setup: gated("setup") } } });
  const { child, result } = w.startRun();
  await until(async () => (await w.status()).running);
  child.kill("SIGKILL");
  await result;
  expect(await w.status()).not.toHaveProperty("running");
});

test("a question is asked on the terminal while another goal lands, and the run goes on", async () => {
  const w = world({ files: { "brief.md": TWO_GOALS }, roles: { reviewer: null }, owner: asksOnce });
  const tty = terminal(w, "steadyhand run brief.md");
  expect(await tty.sees("Your answer")).toContain("Which hand?");
  w.open("work");
  await until(async () => (await w.status()).goals[0].status === "done");
  tty.type(`The left one${ENTER}`);

  expect(await tty.exited).toBe(0);
  expect(w.turns("owner").at(-1).prompt).toContain("The left one");
  expect((await w.cli("report")).stdout).toContain("| Waiting for you |");
});

test("a question can be left for later, and its prompt goes away once it is answered elsewhere", async () => {
  const w = world({ files: { "brief.md": TWO_GOALS }, roles: { reviewer: null }, owner: asksOnce });
  w.open("work");
  const first = terminal(w, "steadyhand run brief.md");
  await first.sees("Your answer");
  first.type(ENTER);
  await first.sees("steadyhand answer --plan greet --goal G2");
  expect(await first.exited).toBe(3);

  const second = terminal(w, "steadyhand resume");
  await second.sees("Your answer");
  await w.cli("answer", "The right one");
  expect(await second.exited).toBe(0);
});
