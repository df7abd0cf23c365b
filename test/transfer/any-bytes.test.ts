// Whatever a folder holds, importing it gives a plan that can be stored, shown and resumed, or else BAD_IMPORT.
// SEED=n tries other inputs, and RUNS=n more of them.

import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import pico from "picocolors";
import { expect, test } from "vitest";
import { writeReport } from "../../src/app/views/report.ts";
import { dateAndTime, describeEntry, describePlan } from "../../src/cli/describe.ts";
import { importPlan } from "../../src/core/plan/imported.ts";
import { next } from "../../src/core/plan/next.ts";
import { DEFAULT_BUDGET } from "../../src/core/plan/settings.ts";
import { viewPlan } from "../../src/core/views/status.ts";
import { publicEntry } from "../../src/store/ledger.ts";
import { openStore } from "../../src/store/store.ts";
import { findSources } from "../../src/transfer/find.ts";
import { world } from "../support/world.ts";
import { AT, lines, ulwCriterion, ulwGoal, ulwPlan, ulwRecord, writeFiles } from "./support.ts";

const options = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 400) };
const colors = pico.createColors(false);
const DEEP = "<deep>";

const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(undefined, null, "", "\0", "\u001b[2J", "../..", "G2", "__proto__", "+275760-09-13", -1, 1e300, DEEP),
);

/** Every place in a JSON value, as its parent and its key. */
function placesIn(json) {
  if (typeof json !== "object" || json === null) return [];
  return Object.entries(json).flatMap(([key, inner]) => [[json, key], ...placesIn(inner)]);
}

function withValue(name, text, at, value) {
  if (!name.includes(".json")) return String(value?.length);
  const values = name.endsWith(".jsonl") ? text.split("\n").filter(Boolean) : [text];
  const parsed = values.map((one) => JSON.parse(one));
  const places = placesIn(parsed);
  const [parent, key] = places[at % places.length];
  parent[key] = value;
  return lines(...parsed).replace(`"${DEEP}"`, "[".repeat(20_000) + "]".repeat(20_000));
}

/** The files, with one or two of them changed. */
function damaged(files) {
  const change = fc.constantFrom(...Object.keys(files)).chain((name) => {
    const bytes = Buffer.from(files[name]);
    const at = fc.noBias(fc.nat(bytes.length));
    return fc
      .oneof(
        fc.constant(null),
        fc.uint8Array(),
        at.map((end) => bytes.subarray(0, end)),
        fc.tuple(at, fc.uint8Array()).map(([i, put]) => Buffer.concat([bytes.subarray(0, i), put, bytes.subarray(i)])),
        { weight: 10, arbitrary: fc.tuple(at, oddValue).map(([i, value]) => withValue(name, files[name], i, value)) },
      )
      .map((content) => [name, content]);
  });
  return fc.array(change, { minLength: 1, maxLength: 2 });
}

async function survivesDamage(w, files) {
  const known = await openStore(w.home, { create: false });
  const { plan: model } = await known.plans.read("greet").finally(() => known.close());
  const store = await openStore(join(w.root, "no-home"), { create: false });
  const folder = join(w.root, "damaged");
  const seen = { plans: 0, errors: 0 };

  async function importAndShow(source) {
    const id = `plan-${seen.plans++}`;
    const { base, author } = model;
    const settings = { ...model.settings, ...source.settings };
    const goals = source.goals.map((goal) => ({ ...goal, work: null }));
    const { origin, title, text, context, phase, assumptions } = source;
    const place = { id, repo: { id, path: w.repo }, branch: id, base, tip: base, landed: [], unaccepted: [] };
    const given = { ...place, origin, title, text, context, phase, assumptions, goals, author, settings };
    const make = (now) => importPlan({ ...given, budget: DEFAULT_BUDGET, published: false, replaced: false }, now);
    await store.imports.add({ ...source, make, isSame: () => false });

    const { plan, revision } = await store.plans.read(id);
    const view = viewPlan({ plan, revision, driven: false });
    expect(next(plan)).toEqual([]);
    for (const { evidence } of view.goals.flatMap(({ criteria }) => criteria)) {
      expect(evidence?.outcome ?? "claimed").toBe("claimed");
    }
    let shown = describePlan(view, colors);
    for await (const entry of store.ledger.entries(id, 0, revision)) {
      expect(publicEntry(entry).at).toMatch(/^\d{4}-/);
      shown += describeEntry(entry, dateAndTime(entry.at), colors);
    }
    expect(shown).not.toContain("\u001b");
    expect(await writeReport({ store, home: w.home }, plan, view)).not.toContain("[x] **C");
    if (plan.phase.kind === "paused")
      expect(next((await store.plans.commit(id, { type: "resume" })).plan)).not.toEqual([]);
  }

  await fc.assert(
    fc.asyncProperty(damaged(files), async (changes) => {
      rmSync(folder, { recursive: true, force: true });
      const contents = Object.entries({ ...files, ...Object.fromEntries(changes) });
      writeFiles(folder, Object.fromEntries(contents.filter(([, content]) => content !== null)));
      const sources = await findSources(folder).catch((error) => {
        expect(error).toMatchObject({ code: "BAD_IMPORT", message: expect.stringContaining(folder) });
        seen.errors++;
        return [];
      });
      for (const source of sources) await importAndShow(source);
    }),
    options,
  );
  await store.close();
  expect(Math.min(seen.plans, seen.errors)).toBeGreaterThan(0);
}

test("any damage to an export gives a plan or a clear error", async () => {
  const w = world();
  await w.run();
  const folder = join(w.root, "saved");
  await w.cli("export", folder);
  const names = readdirSync(folder).filter((name) => name !== "commits.bundle");
  await survivesDamage(w, Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")])));
});

test("any damage to ulw-loop's files gives a plan or a clear error", async () => {
  const w = world();
  await w.cli("plan", "-m", "# Greet\n\n## Goal: Wait\n\nCheck: `true`");
  const goals = [
    ulwGoal("A", "complete", { successCriteria: [ulwCriterion("C001", "pass", "Seen")] }),
    ulwGoal("B", "pending", { steeringStatus: "superseded", supersededBy: ["C"] }),
    ulwGoal("C", "failed", { failureReason: "No" }),
  ];
  const plan = ulwPlan(goals, { revision: 2, ledgerResetRevision: 2, brief: "# Brief" });
  const [[name, record]] = Object.entries(ulwRecord(2, plan, { goalId: "A", message: "Hello" }));
  await survivesDamage(w, {
    "goals.json": JSON.stringify(plan),
    [name]: JSON.stringify(record),
    "ledger.jsonl": lines(
      { at: AT, kind: "plan_created", revision: 1, id: "1-0" },
      { at: AT, kind: "note", goalId: "C" },
    ),
    "brief.md": "# Brief\n",
  });
});
