// A check that hangs costs two timeouts at most, and a sum with unknown parts says so.

import { describe, expect, test } from "vitest";
import { world } from "../support/world.ts";
import { briefFor } from "./support.ts";

const hang = (name) => `echo ${name} >> $CONTROL/runs; sleep 600`;
const hangInWork = (name) => `test -f turn-1 || exit 1; ${hang(name)}`;
const hanging = (options) =>
  world({ roles: { arbiter: "c" }, limits: { checkSeconds: 1 }, owner: (t) => t.write(`turn-${t.n}`), ...options });

describe("a check that hangs", () => {
  test("is run twice, and then the user is asked", async () => {
    const w = hanging({});
    const { code, json } = await w.run(
      `${briefFor(hangInWork("first"))}\n- Another. Check: \`${hangInWork("second")}\`\n`,
    );
    expect(code).toBe(3);
    expect(w.lines("runs")).toEqual(["first", "first"]);
    expect(json.questions[0].text).toMatch(/`limits.checkSeconds`.*twice in a row.*timed out/s);
    expect(w.turns().map(({ role }) => role)).toEqual(["owner", "owner"]);
    await w.answer("Try once more");
    expect(w.lines("runs")).toHaveLength(4);
  });

  test("is no question if another result came between its timeouts", async () => {
    const w = hanging({});
    const check = "test -f turn-4 || { test -f turn-2 && test ! -f turn-3 && exit 1; sleep 600; }";
    expect((await w.run(briefFor(check))).json.status).toBe("done");
  });

  test("on the base is a notice, is tried again only in the end, and is then a question", async () => {
    const w = hanging({ files: { "steadyhand.json": { checks: [hang("wide")] } } });
    const { json } = await w.run(
      "## Goal: One\n\nCheck: `true`\nBehaviour: unchanged\n\n## Goal: Two\n\nCheck: `true`\nBehaviour: unchanged\n",
    );
    expect(w.lines("runs")).toEqual(["wide", "wide"]);
    expect(json.questions).toMatchObject([{ goal: null, text: expect.stringContaining("twice in a row") }]);
    expect(json.notices).toContainEqual(expect.objectContaining({ kind: "waived" }));
  });
});

test("a total says `at least` where only some turns have a known cost", async () => {
  const w = world({
    owner: async (t) => {
      await t.update({ sessionUpdate: "usage_update", used: 10, size: 100, cost: { amount: 1.5, currency: "USD" } });
      t.write("hello.txt");
    },
  });
  const { json } = await w.run();
  expect(json.spent).toMatchObject({ turns: 2, cost: 1.5, atLeast: ["cost"] });
  const report = (await w.cli("report")).stdout;
  expect(report).toMatch(/\| owner \|.*\| \$1\.50 \|\n/);
  expect(report).toMatch(/\*\*All\*\*.*\| at least \$1\.50 \|/);
  expect((await w.cli("status")).stdout).toMatch(/In all: .*at least \$1\.50/);
});
