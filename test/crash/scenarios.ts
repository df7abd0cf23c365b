// The plans that the crash matrix kills. Each script decides from its prompt alone, so a turn can be taken again.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { world } from "../support/world.ts";

export interface Scenario {
  name: string;
  brief: string;
  /** The repository's own files. */
  base?: Record<string, string>;
  owner(turn): Promise<unknown>;
  reviewer(turn): Promise<unknown>;
  /** What the user does meanwhile. `cli` runs a command again, as a script would, for as long as it is killed. */
  user?(w: ReturnType<typeof world>, cli: (...args: string[]) => Promise<void>): Promise<void>;
  /** What the user does once the plan has asked its question. `isKilled` runs one command, which may also exit so. */
  whenAsked?(w: ReturnType<typeof world>, isKilled: (args: string[], exit: unknown) => Promise<boolean>): Promise<void>;
  /** The subjects on the branch's first-parent line, newest first, if they are not the goals' titles. */
  subjects?: string[];
  /** Which points of an uncrashed run are killed. */
  covers(point: string): boolean;
  /** The branch in the end. */
  files: Record<string, string>;
  /** How many probes the second goal gets. */
  probes?: number;
  /** How often each kind of entry is in the ledger, however many kills there were. */
  ledger(log: { kind: string; goal: string | null }[]): Record<string, number>;
}

const STRAY = "nohup sleep 600 > /dev/null 2>&1 &";

export const REVIEW_ROUND: Scenario = {
  name: "two goals with a review round, a new test and a probe",
  brief: `# Crash

## Goal: One

Check: \`${STRAY} test -f one.txt\`

## Goal: Two

Check: \`node test/two.test.js\`
`,
  base: { "two.js": "exports.two = 1;\n" },
  async owner(t) {
    await t.begin();
    const checked = `${t.control}/checked`;
    while (!t.has(checked) || !t.read(checked).includes(t.goal === "G2" ? "two.test.js" : "one.txt")) {
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    if (t.goal === "G2") {
      t.write("two.js", "exports.two = 2;\n");
      t.write("test/two.test.js", 'require("node:assert").equal(require("../two.js").two, 2);\n');
    } else t.write("one.txt", t.prompt.includes("Add the polish.") ? "polished\n" : "rough\n");
    await t.report("done");
  },
  async reviewer(t) {
    await t.begin();
    await (t.read("one.txt") === "rough\n" ? t.revise("Add the polish.") : t.approve());
  },
  covers: () => true,
  files: {
    "one.txt": "polished",
    "test/two.test.js": 'require("node:assert").equal(require("../two.js").two, 2);',
    "two.js": "exports.two = 2;",
  },
  probes: 1,
  ledger: () => ({ "turn.called": 6, "goal.reported": 3, "goal.reviewed": 3, "goal.landed": 2, "plan.done": 1 }),
};

export const STEERED: Scenario = {
  name: "two parallel goals, steered and merged",
  brief: `# Crash

## Goal: One

Check: \`test -f one.txt\`

## Goal: Two

After: none

Check: \`test -f two.txt\`
`,
  async owner(t) {
    // The steer gets a turn before the queued message does, and that turn only answers it.
    if (t.prompt.includes("cherry") && !t.prompt.includes("banana")) return;
    await t.begin();
    if (t.goal === "G1") {
      if (!t.prompt.includes("cherry")) return t.gate("G1");
      t.write("one.txt", `${["apple", "banana", "cherry"].filter((word) => t.prompt.includes(word)).join(" ")}\n`);
    } else {
      if (!t.prompt.includes("extra.txt")) return t.gate("G2");
      // G1 lands first, so that it is always G2 that needs the merge.
      const head = (name) => `${t.control}/../repo/.git/refs/heads/${name}`;
      while (!t.has(head("steadyhand/crash")) || t.read(head("steadyhand/crash")) === t.read(head("main"))) {
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
      for (const name of ["two", "extra"]) t.write(`${name}.txt`, `${name}\n`);
    }
    await t.report("done");
  },
  async reviewer(t) {
    await t.begin();
    await t.approve();
  },
  async user(w, cli) {
    await Promise.all([w.reached("G1"), w.reached("G2")]);
    await cli("steer", "criterion", "G2", "--check", "test -f extra.txt", "-r", "Needed", "--key", "criterion");
    await cli("say", "--goal", "G1", "--inbox", "apple", "--key", "inbox");
    await cli("say", "--goal", "G1", "--queue", "banana", "--key", "queue");
    await cli("say", "--goal", "G1", "cherry", "--key", "steer");
  },
  // The other scenario has the rest, whose order here depends on which goal is quicker.
  covers: (point) => /\[G\d: |commit .*\[user: |\[plan: active, done\/1, landing\/1\]|\[branch: 2 /.test(point),
  files: { "extra.txt": "extra", "one.txt": "apple banana cherry", "two.txt": "two" },
  ledger(log) {
    // G2 is told of its new criterion only in the middle of a turn. After a kill, the steer may fall between two.
    const before = log.slice(
      0,
      log.findIndex(({ kind }) => kind === "steer.criterion"),
    );
    const turn = before.findLast(({ kind, goal }) => goal === "G2" && kind.startsWith("turn."));
    const messages = turn?.kind === "turn.started" ? 4 : 3;
    return {
      "turn.called": 4,
      "steer.criterion": 1,
      "message.sent": messages,
      "message.arrived": messages,
      "goal.merged": 1,
      "goal.landed": 2,
      "plan.done": 1,
    };
  },
};

export const TEAMMATE: Scenario = {
  name: "a sync with a conflict, and changes that are handed in",
  brief: `# Crash

## Goal: One

Check: \`grep -q agent one.txt\`

## Goal: Two

Check: \`test -f two.txt\`
`,
  base: { "one.txt": "old\n" },
  async owner(t) {
    await t.begin();
    if (t.goal === "G2") return t.report("blocked");
    t.write("one.txt", t.goal === "G1" ? "agent\n" : "agent and user\n");
    await t.report("done");
  },
  async reviewer(t) {
    await t.begin();
    await t.approve();
  },
  async whenAsked(w, isKilled) {
    w.commit({ "one.txt": "user\n" });
    while (await isKilled(["sync"], 3));
    // Paused, so that `submit` starts no worker of its own.
    await w.cli("pause");
    const { path } = (await w.cli("open", "G2", "--json")).json;
    writeFileSync(join(path, "two.txt"), "two\n");
    // After a kill, there may be nothing left to hand in.
    for (let exit = 0; await isKilled(["submit", "G2"], exit); ) exit = expect.toBeOneOf([0, 2]);
  },
  // The first scenario has the steps that every goal takes.
  covers: (point) =>
    /(commit|move ref|write-tree|commit-tree) .*\[(user: |G3: (sync|pending|checking\/0)|G2: checking)|ref crash\/incoming|merge-tree|-p … -p|(goal.landed \[G3)/.test(
      point,
    ),
  files: { "one.txt": "agent and user", "two.txt": "two" },
  subjects: ["Two", "Merge branch 'main' into steadyhand/crash", "One"],
  ledger: () => ({ "goal.added": 1, "goal.conflicted": 1, "goal.submitted": 1, "goal.landed": 3, "plan.done": 1 }),
};
