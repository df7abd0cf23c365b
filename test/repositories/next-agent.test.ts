// The next agent's program starts before its turn, and is used only if nothing has changed by then.

import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { tryLock } from "../../src/system/lock.ts";
import { processTable } from "../../src/system/process-table.ts";
import { sendSignal } from "../../src/system/processes.ts";
import { until, world } from "../support/world.ts";

const goal = (id, check = `test -f ${id}`) => `## Goal: Write ${id}\n\n- It is there. Check: \`${check}\`\n`;
const TWO_GOALS = `# Two\n\n${goal("G1")}\n${goal("G2")}`;
const RECORD_START = 'echo "$STEADYHAND_ROLE $STEADYHAND_GOAL $STEADYHAND_SESSION" >> "$CONTROL/starts"';

/** `prelude` is a shell command that each program runs as it starts. */
function recordingStarts({ prelude = "true", preset, ...scripts }) {
  const w = world({
    files: { ".gitignore": ".env\n", ".agent/plugins/one": "" },
    owner: (t) => t.write(t.goal),
    ...scripts,
  });
  const agent = (name) => ({
    preset,
    command: "sh",
    args: [
      "-c",
      `${RECORD_START}; ${prelude}; exec "$@"`,
      "sh",
      process.execPath,
      inject("fixtures").agent,
      w.control,
      name,
    ],
  });
  w.configure({ agents: { a: agent("a"), b: agent("b") } });
  /** The sessions of the programs that were started for a role and a goal, and of those that took a turn. */
  const started = (who) => w.lines("starts").flatMap((line) => (line.startsWith(who) ? line.split(" ")[2] : []));
  const prompted = (who) =>
    w.turns().flatMap(({ role, goal, env }) => (`${role} ${goal}` === who ? env.STEADYHAND_SESSION : []));
  const isAlive = (session) => processTable.withVariable(`STEADYHAND_SESSION=${session}`).length > 0;
  return { w, started, prompted, isAlive };
}

const gatedReviewer = async (t) => {
  if (t.goal === "G1" && t.n === 1) await t.gate("review");
  await t.approve();
};

test("the next owner's program starts during a review, and takes its turn with tools that work", async () => {
  const owner = async (t) => {
    t.write(t.goal, t.sh('ls "$STEADYHAND_ARTIFACTS"; touch "$STEADYHAND_ARTIFACTS/left"; echo seen'));
    await t.report("done");
  };
  const { w, started, prompted } = recordingStarts({ owner, reviewer: gatedReviewer });
  // Slots of its own, and with ports that no other test reaches. The lower ones fall free before the next goal.
  w.env.TMPDIR = join(w.root, "tmp");
  const slots = join(w.env.TMPDIR, `steadyhand-slots-${process.getuid()}`);
  const lower = Array.from({ length: 100 }, (_, index) => tryLock(join(slots, `${index + 1}`)));
  const run = w.startRun(TWO_GOALS);
  await w.reached("review");
  for (const lock of lower) lock.release();
  await until(() => started("owner G2").length > 0);
  expect(prompted("owner G2")).toEqual([]);
  w.open("review");
  expect((await run.result).code).toBe(0);
  expect(prompted("owner G2")).toEqual(started("owner G2"));
  expect(w.calls().filter(({ name }) => name === "report")).toMatchObject([{ ok: true }, { ok: true }]);
  expect(w.git("show", "steadyhand/two:G2")).toBe("seen");
});

test.each([".env", ".agent/plugins/.env"])(
  "a program that may have read the last owner's ignored %s takes no turn",
  async (file) => {
    const owner = (t) => {
      t.write(t.goal);
      t.write(process.env.SETTINGS);
    };
    const { w, started, prompted } = recordingStarts({ owner, reviewer: gatedReviewer, env: { SETTINGS: file } });
    const run = w.startRun(TWO_GOALS);
    await until(() => started("owner G2").length > 0);
    w.open("review");
    expect((await run.result).code).toBe(0);
    expect(started("owner G2")).toHaveLength(2);
    expect(prompted("owner G2")).toEqual(started("owner G2").slice(1));
  },
);

test("a program that started before the user signed in again takes no turn", async () => {
  const { w, started, prompted } = recordingStarts({ preset: "claude", reviewer: gatedReviewer });
  mkdirSync(join(w.env.HOME, ".claude"));
  const run = w.startRun(TWO_GOALS);
  await until(() => started("owner G2").length > 0);
  writeFileSync(join(w.env.HOME, ".claude/.credentials.json"), "{}");
  w.open("review");
  expect((await run.result).code).toBe(0);
  expect(started("owner G2")).toHaveLength(2);
  expect(prompted("owner G2")).toEqual(started("owner G2").slice(1));
});

test("a program that was ended while it waited fails no turn", async () => {
  const { w, started, isAlive } = recordingStarts({ reviewer: gatedReviewer });
  const run = w.startRun(TWO_GOALS);
  const [early] = await until(() => started("owner G2").length > 0 && started("owner G2"));
  for (const pid of processTable.withVariable(`STEADYHAND_SESSION=${early}`)) sendSignal(pid, "SIGKILL");
  await until(() => !isAlive(early));
  w.open("review");
  expect((await run.result).code).toBe(0);
  expect(started("owner G2")).toHaveLength(2);
  expect(await w.kinds()).not.toContain("turn.failed");
});

test("a program that was started early, and breaks when it is first spoken to, fails no turn", async () => {
  const prelude = `case "$STEADYHAND_ROLE $STEADYHAND_GOAL" in "reviewer G1" | "owner G2")
    if mkdir "$CONTROL/broke-$STEADYHAND_ROLE"; then read line; exit 1; fi
  esac`;
  const { w, started } = recordingStarts({ prelude });
  expect((await w.run(TWO_GOALS)).code).toBe(0);
  expect([started("reviewer G1").length, started("owner G2").length]).toEqual([2, 2]);
  expect(await w.kinds()).not.toContain("turn.failed");
});

test("a program that still writes in its checkout when that is refilled is replaced, and stops no plan", async () => {
  const prelude = `if test "$STEADYHAND_ROLE $STEADYHAND_GOAL" = "owner G2" && mkdir "$CONTROL/busy"; then
    for writer in a b; do
      n=0; while n=$((n + 1)); do true > node_modules/$writer$n || mkdir node_modules; done 2> /dev/null &
    done; wait
  fi`;
  const { w, started, prompted } = recordingStarts({ prelude, reviewer: gatedReviewer });
  const run = w.startRun(TWO_GOALS);
  await until(() => existsSync(join(w.turns()[0]?.cwd ?? w.root, "node_modules/a500")));
  w.open("review");
  expect((await run.result).code).toBe(0);
  expect(prompted("owner G2")).toEqual(started("owner G2").slice(1));
  expect(w.git("diff", "--name-only", "main", "steadyhand/two")).toBe("G1\nG2");
});

test("the next owner's program is ended before the goal's own owner works again", async () => {
  const reviewer = async (t) => {
    if (t.goal === "G2" || t.n > 1) return t.approve();
    await t.gate("review");
    await t.revise("Say more.");
  };
  const owner = async (t) => {
    t.write(t.goal, `${t.n}`);
    if (t.n === 2) await t.gate("again");
  };
  const { w, started, isAlive } = recordingStarts({ owner, reviewer });
  const run = w.startRun(TWO_GOALS);
  await until(() => started("owner G2").length > 0);
  w.open("review");
  await w.reached("again");
  expect(started("owner G2").map(isAlive)).toEqual([false]);
  w.open("again");
  expect((await run.result).code).toBe(0);
});

test("a waiting reviewer's checkout that cannot be given back keeps no run from stopping", async () => {
  const check = 'test -f G1 && touch "$CONTROL/check.reached" && sleep 600';
  const { w, started } = recordingStarts({});
  const run = w.startRun(`# One\n\n${goal("G1", check)}`);
  await w.reached("check");
  await until(() => started("reviewer G1").length > 0);
  const [pool] = readdirSync(join(w.home, "checkouts"));
  const record = join(w.home, "checkouts", pool, "review-1.side/state.json");
  rmSync(record);
  mkdirSync(record);
  run.child.kill("SIGINT");
  await run.result;
  expect(w.processes()).toEqual([]);
  expect(run.seen.stdout + run.seen.stderr).not.toContain("EISDIR");
});

test("the reviewer's program starts during the checks, and gets no prompt for work that fails them", async () => {
  const startsOfReviewer = '$(grep -c ^reviewer "$CONTROL/starts")';
  const check = `test -f G1 && until test ${startsOfReviewer} -ge $(cat G1); do sleep 0.02; done && grep -q 2 G1`;
  const { w, started, prompted } = recordingStarts({ owner: (t) => t.write("G1", `${t.n}\n`) });
  expect((await w.run(`# One\n\n${goal("G1", check)}`)).code).toBe(0);
  expect(started("reviewer G1")).toHaveLength(2);
  expect(prompted("reviewer G1")).toEqual(started("reviewer G1").slice(1));
  expect(w.processes()).toEqual([]);
});
