// Finds which plan and which ledger entries a ulw-loop folder holds, in its versions 4 and 5.
//
// Version 4 has goals.json alone. Version 5 adds a record of each revision, and its goals.json may be stale or missing.
// People edit these files, so only what a plan cannot do without is required.

import { readdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { MAX_GOALS } from "../core/plan/outline.ts";
import { count } from "../core/words.ts";
import { orMissing, parseJson, parseLines, readBytes, text } from "./input.ts";
import { badImport } from "./source.ts";

/** Absent if it is anything else. */
function ifValid<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema.optional().catch(undefined);
}

const words = ifValid(z.union([text, z.number().transform(String)]).transform((value) => value.trim() || undefined));
const revision = ifValid(z.int().min(0));

const criterion = z.object({
  id: words,
  scenario: words,
  expectedEvidence: words,
  capturedEvidence: words,
  status: words,
  essential: ifValid(z.boolean()),
});

const goal = z
  .object({
    id: words,
    title: words,
    objective: words,
    status: words,
    steeringStatus: words,
    supersededBy: ifValid(z.array(words)),
    evidence: words,
    failureReason: words,
    blockedReason: words,
    successCriteria: z.array(criterion).nullish(),
  })
  .refine(({ id, title, objective }) => id ?? title ?? objective, "a goal needs an id, a title or an objective");

const planSchema = z.object({
  version: z.literal(1).optional(),
  createdAt: words,
  revision,
  ledgerResetRevision: revision,
  brief: ifValid(text),
  goals: z.array(goal).min(1, "the plan has no goal").max(MAX_GOALS, `a plan has at most ${MAX_GOALS} goals`),
});

const entrySchema = z.record(z.string(), z.unknown());
const recordSchema = z.object({
  version: z.literal(1),
  revision: z.int().min(0),
  plan: planSchema,
  ledger: z.array(entrySchema),
});

export type UlwPlan = z.infer<typeof planSchema>;
export type UlwCriterion = z.infer<typeof criterion>;
export type UlwGoal = z.infer<typeof goal>;

export interface UlwEntry {
  revision: number | undefined;
  /** The revision that it counts under: its own or, with none, that of the line above. */
  rank: number;
  fields: Record<string, unknown>;
}

export interface UlwState {
  plan: UlwPlan;
  /** In order. */
  entries: UlwEntry[];
  notes: string[];
}

/** Null if the folder holds no plan at all. */
export async function readUlwState(folder: string): Promise<UlwState | null> {
  const notes: string[] = [];
  const path = join(folder, "goals.json");
  const bytes = await readBytes(path);
  const names = await recordNames(folder);
  if (!bytes && names.length === 0) return null;

  const entries = await readLedger(join(folder, "ledger.jsonl"), notes);
  let newest: UlwPlan | null = null;
  for (const name of names) {
    const file = join(folder, "revisions", name);
    const parsed = parseJson((await readBytes(file)) ?? Buffer.of(), recordSchema);
    if ("problem" in parsed) {
      notes.push(`Passed over ${file}, which ${parsed.problem}.`);
      continue;
    }
    const { revision, plan, ledger } = parsed.value;
    newest = { ...plan, revision };
    for (const [index, fields] of ledger.entries()) {
      const own = revisionOf(fields) ?? revision;
      entries.set(words.parse(fields.id) ?? `${revision}-${index}`, { revision: own, rank: own, fields });
    }
  }

  const view = bytes ? parseJson(bytes, planSchema) : { problem: "is missing" };
  const ordered = [...entries.values()].sort((a, b) => a.rank - b.rank);
  if ("value" in view) return { plan: later(view.value, newest), entries: ordered, notes };
  if (!newest) {
    const others = names.length > 0 ? ", and no file in revisions/ can be read" : "";
    throw badImport(path, `${view.problem}${others}`, "Mend it, or name the folder of another plan.");
  }
  if (bytes) notes.push(`Passed over ${path}, which ${view.problem}.`);
  return { plan: newest, entries: ordered, notes };
}

async function recordNames(folder: string): Promise<string[]> {
  const path = join(folder, "revisions");
  const names = (await orMissing(path, readdir(path))) ?? [];
  return names
    .filter((name) => /^\d+\.json$/.test(name))
    .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10));
}

function later(view: UlwPlan, record: UlwPlan | null): UlwPlan {
  if (!record) return view;
  const lead = view.revision === undefined ? 0 : view.revision - (record.revision ?? 0);
  const known = new Set(record.goals.map(({ id }) => id));
  if (lead < 0 || (lead === 0 && view.goals.every(({ id }) => known.has(id)))) return record;
  // An edit by hand, or by version 4, may have dropped what only version 5 writes.
  return {
    ...view,
    brief: view.brief ?? record.brief,
    ledgerResetRevision: view.ledgerResetRevision ?? record.ledgerResetRevision,
  };
}

async function readLedger(path: string, notes: string[]): Promise<Map<string, UlwEntry>> {
  const entries = new Map<string, UlwEntry>();
  const unreadable: number[] = [];
  let rank = 0;
  for (const parsed of parseLines((await readBytes(path)) ?? Buffer.of(), entrySchema)) {
    if ("problem" in parsed) {
      unreadable.push(parsed.line);
      continue;
    }
    const revision = revisionOf(parsed.value);
    rank = revision ?? rank;
    entries.set(words.parse(parsed.value.id) ?? `legacy-${parsed.line}`, { revision, rank, fields: parsed.value });
  }
  if (unreadable.length > 0) {
    notes.push(
      `Passed over ${count(unreadable.length, "torn or unreadable line")} of ${path}, first line ${unreadable[0]}.`,
    );
  }
  return entries;
}

function revisionOf(fields: Record<string, unknown>): number | undefined {
  return revision.parse(fields.revision);
}
