// What only happens on a terminal: the dialogue about a draft, the live status, and the window closing.

import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ONE_GOAL, world } from "../support/world.ts";
import { DOWN, ENTER, terminal } from "./terminal.ts";

const MENU = "Leave it as a draft";

test("a draft is sent back, edited with a mistake, mended and accepted", async () => {
  const w = world({
    roles: { reviewer: null },
    planner: (t) =>
      t.propose([{ title: `Draft ${t.n}`, objective: "", criteria: [{ text: "So.", check: "test -f hello.txt" }] }]),
    owner: (t) => t.write(t.goal === "G1" ? "hello.txt" : "wave.txt"),
  });
  const editor = join(w.root, "editor");
  const body = `if grep -q G9 "$1"; then sed s/G9/G1/ "$1" > "$1.new" && mv "$1.new" "$1"
    else printf '\\n## Goal: Wave\\n\\nAfter: G9\\n\\nCheck: \`test -f wave.txt\`\\n' >> "$1"; fi`;
  writeFileSync(editor, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  const tty = terminal(w, "steadyhand run -m Greet", { EDITOR: editor });

  expect(await tty.sees(MENU)).toMatch(/G1 Draft 1.*`test -f hello.txt`/s);
  tty.type(DOWN + DOWN + ENTER);
  await tty.sees("What should change?");
  tty.type(`Be warmer${ENTER}`);
  await tty.sees("G1 Draft 2");
  await tty.sees(MENU);
  expect(w.turns()[1].prompt).toContain("Be warmer");

  tty.type(DOWN + ENTER);
  expect(await tty.sees("Mend your edits")).toMatch(/G9.*your edits are kept/s);
  tty.type(ENTER);
  expect(await tty.sees("G2 Wave (after G1)")).not.toContain("(after none)");
  await tty.sees(MENU);
  expect(w.turns()).toHaveLength(2);

  tty.type(ENTER);
  expect(await tty.exited).toBe(0);
  expect(w.git("diff", "--name-only", "main", "steadyhand/greet")).toBe("hello.txt\nwave.txt");
  expect(readdirSync(w.root).filter((name) => name.startsWith("steadyhand-draft"))).toEqual([]);
});

test("Ctrl-C at the question leaves the draft as it is", async () => {
  const w = world();
  await w.cli("plan", "-m", ONE_GOAL);
  const tty = terminal(w, "steadyhand resume");
  await tty.sees(MENU);
  tty.type("\x03");

  await tty.sees("`steadyhand accept greet`");
  expect(await tty.exited).toBe(3);
  expect(await w.status()).toMatchObject({ status: "draft", revision: 1 });
});

test("a detached plan outlives its terminal, where --watch showed the goal at work and the one that asks", async () => {
  const w = world({
    roles: { reviewer: null },
    owner: async (t) => {
      if (t.goal === "G2") return t.report("blocked", "Which hand?");
      await t.say("Halfway there.");
      await t.gate("work");
      t.write("hello.txt");
    },
  });
  writeFileSync(join(w.root, "brief.md"), `${ONE_GOAL}\n## Goal: Wave\n\nAfter: none\n`);
  const tty = terminal(w, "steadyhand run ../brief.md --detach && steadyhand status --watch");
  await tty.sees("Have the planner add checks?");
  tty.type("n");
  await tty.sees("It goes on in the background.");
  await tty.sees("Greet (greet): running");
  await tty.sees("G2 (Wave) cannot go on without you.");
  await w.reached("work");
  await tty.close();
  w.open("work");

  expect((await w.cli("resume", "--json")).json.goals).toMatchObject([{ status: "done" }, { status: "needs_you" }]);
  expect((await w.log()).filter(({ kind }) => /takeover|interrupted/.test(kind))).toEqual([]);
});
