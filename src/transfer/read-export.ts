// Reads a folder that `export` wrote. A program wrote all of it, so any flaw is damage, and is refused.

import { join } from "node:path";
import type * as z from "zod";
import type { GoalSource } from "../core/plan/state.ts";
import { listOf } from "../core/words.ts";
import { lstatOrNull } from "../system/files.ts";
import { readExportedArtifacts } from "./artifacts.ts";
import {
  documentSchema,
  type ExportedGoal,
  entrySchema,
  evidenceSchema,
  FILES,
  markSchema,
  VERSION,
} from "./format.ts";
import { decode, digestOf, parseJson, parseLines, readBytes } from "./input.ts";
import { badImport, byRevision, EXPORT_AGAIN, notRegular, type Source, type SourceGoal } from "./source.ts";

/** Null if the folder's goals.json is not that of an export. */
export async function readExport(folder: string): Promise<Source | null> {
  const path = join(folder, FILES.goals);
  const bytes = await readBytes(path);
  const mark = bytes && parseJson(bytes, markSchema);
  if (!bytes || !mark || "problem" in mark) return null;
  if (mark.value.version !== VERSION) {
    throw badImport(path, `is not in version ${VERSION} of the format`, "Upgrade steadyhand.");
  }
  const parsed = parseJson(bytes, documentSchema);
  if ("problem" in parsed) throw badImport(path, parsed.problem, EXPORT_AGAIN);
  const { key, id, title, revision, status, context, assumptions, held, goals, ...plan } = parsed.value;
  const { setup, checks, guard, results, parallelChecks, base, tip, landed, unaccepted } = plan;

  // goals.json is replaced last, so an export that was cut short leaves the other files ahead of it, never behind.
  const ledger = join(folder, FILES.ledger);
  const entries = (await linesOf(ledger, entrySchema)).filter((one) => one.revision <= revision);
  if (entries.at(-1)?.revision !== revision) {
    throw badImport(ledger, `ends before revision ${revision}, which ${FILES.goals} has`, EXPORT_AGAIN);
  }
  const evidence = await linesOf(join(folder, FILES.evidence), evidenceSchema);
  const bundle = join(folder, FILES.bundle);
  if (lstatOrNull(bundle)?.isFile() === false) throw notRegular(bundle);
  const shown = goals.flatMap(({ criteria, attachments = [] }) => [
    ...attachments,
    ...criteria.flatMap((criterion) => criterion.evidence?.artifacts?.files ?? []),
  ]);
  const named = [...shown, ...evidence.flatMap((run) => run.artifacts?.files ?? [])].map((file) => file.id);
  const artifacts = await readExportedArtifacts(folder, named);
  const lost = [...new Set(shown.filter((file) => !artifacts.has(file.id)).map(({ name }) => name))];
  const beingPlanned = plan.planning !== null && plan.planning.status !== "done";
  const draft = goals.length > 0 && (status === "draft" || beingPlanned);
  const done = status === "done" && goals.length > 0;
  const missing = plan.source?.missing ?? null;
  return {
    origin: { format: "steadyhand", path: folder, key, digest: digestOf(revision, tip, goals), done, missing, held },
    name: id,
    title,
    text: decode(await needed(join(folder, FILES.brief))),
    context,
    assumptions,
    phase: status === "cancelled" ? "cancelled" : draft ? "draft" : "paused",
    settings: { folder: plan.folder, setup, checks, guard, parallelChecks, ...(results && { results }) },
    goals: goals.map(goalOf),
    commits: { startBranch: plan.startBranch, base, tip, landed, unaccepted, bundle: lstatOrNull(bundle) && bundle },
    history: byRevision(entries),
    evidence: evidence.map(({ at, output, ...record }) => ({ at, output, record })),
    artifacts,
    notes: lost.length > 0 ? [`${folder} lacks these artifacts, so the plan comes without them: ${listOf(lost)}.`] : [],
  };
}

async function needed(path: string): Promise<Buffer> {
  const bytes = await readBytes(path);
  if (!bytes) throw badImport(path, "is missing", "Copy the whole folder, or export the plan again.");
  return bytes;
}

async function linesOf<T>(path: string, schema: z.ZodType<T>): Promise<T[]> {
  return Array.from(parseLines(await needed(path), schema), (parsed) => {
    if ("problem" in parsed) throw badImport(`line ${parsed.line} of ${path}`, parsed.problem, EXPORT_AGAIN);
    return parsed.value;
  });
}

function goalOf(goal: ExportedGoal): SourceGoal {
  const {
    status,
    supersededBy,
    stuck,
    base,
    commit,
    criteria,
    guidance,
    messages,
    unchanged,
    unshownBecause,
    attachments,
    ...same
  } = goal;
  const unread = messages.filter(({ state }) => state === "waiting");
  return {
    ...same,
    ...(unchanged && { unchanged }),
    ...(unshownBecause && { unshownBecause }),
    ...(attachments && { attachedFiles: attachments }),
    guidance: [...guidance, ...unread.map(({ text }) => ({ from: "user" as const, text }))],
    origin: { id: goal.id, status, criteria: criteria.map(criterionOf) },
    state: stateOf(goal),
    work: base && commit ? { base, commit } : null,
  };
}

/** No approval travels, so work that its owner had finished starts again from its checks. */
function stateOf({ status, supersededBy, stuck, base }: ExportedGoal): SourceGoal["state"] {
  if (status === "done" || status === "cancelled" || status === "working") return { kind: status };
  if (status === "superseded") return { kind: status, by: supersededBy };
  if (stuck !== null) return { kind: "stuck", question: stuck };
  if (["checking", "reviewing", "landing", "needs_you"].includes(status)) return { kind: "checking" };
  return { kind: status === "pending" || base === null ? "pending" : "working" };
}

function criterionOf(exported: ExportedGoal["criteria"][number]): GoalSource["criteria"][number] {
  const { judgedBy, evidence, ...criterion } = exported;
  const said = judgedBy ? `Judged by the ${judgedBy}.` : "";
  const claim = { outcome: "claimed", command: criterion.check, commit: null, exitCode: null, said } as const;
  const unclaimed = criterion.status === "pending" && !evidence;
  return { ...criterion, sourceId: criterion.id, evidence: unclaimed ? null : { ...claim, ...evidence } };
}
